#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# dkms-build.sh TREE RELEASE FOLDER: runs `make install` from FOLDER/checkout, in the lab's root
# TREE, with all that it writes going to FOLDER. Leaves FOLDER/src and FOLDER/dkms for a guest.
set -eu
tree=$1 release=$2
cd "$3"

mkdir src dkms modules settings
ln -s "$tree"/usr/src/linux-* src/
cp -a --link "$tree/usr/lib/modules/$release" modules/
cat >settings/lab.conf <<END
dkms_tree="$PWD/dkms"
mok_signing_key="$PWD/mok.key"
mok_certificate="$PWD/mok.pub"
END
mount -n --bind src /usr/src
mount -n --bind modules /usr/lib/modules
mount -n --bind settings /etc/dkms/framework.conf.d

make -C checkout install KVER="$release"
dkms status | grep ': installed'
rm -rf src/linux-* modules/* checkout dkms/auxrdma/kernel-* dkms/auxrdma/original_module
