#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# enter.sh ROOT COMMAND...: in a private mount namespace, swaps the host's programs for ROOT's.
# All other host paths keep their names, so no argument needs translating.
set -eu
root=$1
shift
mount -n --bind -o ro "$root/etc" /etc
mount -n --bind -o ro "$root/usr" /usr
# The kernel ends the command if the lab dies without doing so.
exec setpriv --pdeathsig KILL -- "$@"
