#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs inside the new root: adds the backported kernel and QEMU, and both kernels' sources.
set -eu

installed_release() {
	dpkg-query -W -f '${Depends}' linux-image-amd64 | sed -E 's/.*linux-image-([^ ,]+).*/\1/'
}

# Leaves /usr/share/lab/NAME.release, NAME.source and NAME.source-version.
record_kernel() {
	name=$1 suite=$2
	release=$(installed_release)
	source=linux-source-$(echo "$release" | grep -oE '^[0-9]+\.[0-9]+')
	apt-get install -y -t "$suite" "$source"
	apt-mark manual "linux-image-$release" "linux-headers-$release"
	echo "$release" >"/usr/share/lab/$name.release"
	echo "/usr/src/$source.tar.xz" >"/usr/share/lab/$name.source"
	dpkg-query -W -f '${Version}\n' "$source" >"/usr/share/lab/$name.source-version"
}

mkdir -p /usr/share/lab
record_kernel lts trixie

mirror=$(grep -m1 '^deb ' /etc/apt/sources.list | grep -oE '[a-z+]+:/[^ ]+' | head -n1)
echo "deb $mirror trixie-backports main" >/etc/apt/sources.list.d/backports.list
apt-get update
apt-get install -y -t trixie-backports linux-image-amd64 linux-headers-amd64 qemu-system-x86
record_kernel latest trixie-backports

gcc -dumpfullversion >/usr/share/lab/gcc-version
find /usr/share/doc/rdma-core/tests -name '*.gz' -exec gunzip {} +
