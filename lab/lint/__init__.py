# SPDX-License-Identifier: GPL-2.0
"""Checks of the source. Each first proves, on a planted error, that it can fail."""
