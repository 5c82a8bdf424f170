# SPDX-License-Identifier: GPL-2.0
"""Compares what our driver sends to a card with what the in-tree driver sends."""
