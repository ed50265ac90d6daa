#!/bin/bash
# usage: deb.sh BUILD-FOLDER OUTPUT-FOLDER
# Makes a Debian package of a finished build, and prints its path.
set -euo pipefail
umask 022
here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")
output=$(realpath "$2")

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# dpkg-shlibdeps expects the layout of a source package.
root=debian/gimlet
docs=$root/usr/share/doc/gimlet
mkdir -p $root/DEBIAN
touch debian/control
DESTDIR=$work/$root cmake --install "$build" --prefix /usr --strip >/dev/null
find $root -type f -name '*.so' -exec chmod 644 {} +

version=$($root/usr/bin/gimlet --version | cut -d ' ' -f 2)
architecture=$(dpkg --print-architecture)
maintainer=gimlet
if name=$(git -C "$here" config user.name 2>/dev/null) && email=$(git -C "$here" config user.email); then
    maintainer="$name <$email>"
fi

cp "$here/copyright" $docs
cat >$docs/changelog <<EOF
gimlet ($version) unstable; urgency=medium

  * Built from the source tree, whose Git history lists the changes.

 -- $maintainer  $(date -R -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
EOF
gzip -9n $docs/changelog $root/usr/share/man/man1/gimlet.1

# Only `gimlet allocs` needs libclang and its headers.
optional=()
recommends="gfortran, graphviz, afl++, bubblewrap"
if [[ -e $root/usr/lib/gimlet/export-clang ]]; then
    optional=(-dRecommends "$root/usr/lib/gimlet/export-clang")
    recommends+=", libclang-common-19-dev"
fi
# A plugin's undefined symbols are the compiler's, so the warnings about them are off.
libraries=$(dpkg-shlibdeps -O --warnings=0 $root/usr/bin/gimlet $root/usr/lib/gimlet/{gcc-*/gimlet,tracer,confirm-*}.so "${optional[@]}")

cat >$root/DEBIAN/control <<EOF
Package: gimlet
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size $root/usr | cut -f 1)
Depends: $(sed -n 's/^shlibs:Depends=//p' <<<"$libraries"), g++
Recommends: $(sed -n 's/^shlibs:Recommends=\(.*\)/\1, /p' <<<"$libraries")$recommends
Section: devel
Priority: optional
Description: program analyses built on what GCC knows
 gimlet finds the exceptions that can abort a C++ program, recovers readable
 Fortran or C after any pass of the compiler, and finds the type of each heap
 allocation in a C program.
EOF
(cd $root && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)

package=$output/gimlet_${version}_$architecture.deb
dpkg-deb --root-owner-group --build $root "$work/package.deb" >/dev/null
mv "$work/package.deb" "$package"
echo "$package"
