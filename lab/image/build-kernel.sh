#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# build-kernel.sh configure SOURCE_ARCHIVE FOLDER, then build-kernel.sh build FOLDER IMAGE.
# Leaves the tree in FOLDER/build and the modules in FOLDER/lib/modules.
set -eu

case $1 in
configure)
	mkdir "$3/build"
	tar -xf "$2" -C "$3/build" --strip-components=1
	make -C "$3/build" KCONFIG_ALLCONFIG="$3/wanted.config" allnoconfig
	;;
build)
	cd "$2/build"
	nice -n 19 make -j"$(nproc)" "$3" modules
	make INSTALL_MOD_PATH="$2" INSTALL_MOD_STRIP=1 modules_install
	# External modules need neither the objects nor the other architectures.
	find . \( -name '*.o' -o -name '*.a' -o -name '*.ko' -o -name '.*.cmd' -o -name '.tmp_*' \) \
		-type f ! -path './scripts/*' ! -path './tools/*' -delete
	rm -rf Documentation drivers sound vmlinux.unstripped
	;;
esac
