#!/bin/sh
# tests/wine_python.sh FOLDER makes FOLDER/python, a real Windows Python with the pinned packages, and FOLDER/prefix,
# in which Wine runs it. It needs micromamba, uv, and Debian's wine, wine64 and binutils-mingw-w64-x86-64.
set -eu
requirements="$(cd "$(dirname "$0")/.." && pwd)/envs/requirements.txt"
mkdir -p "$1"
cd "$1"

# Under Wine 8, Python 3.12 crashes in its module `platform`.
micromamba create --yes --quiet --prefix "$PWD/python" --platform win-64 --channel conda-forge python=3.11
uv pip install --quiet --no-deps --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
    --target python/Lib/site-packages --requirement "$requirements"

export WINEPREFIX="$PWD/prefix" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="
wine winecfg -v win10

# Wheels built with Rust call ProcessPrng, which Wine 8 has only under its older name.
printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' > forward.def
x86_64-w64-mingw32-as -o empty.o /dev/null
x86_64-w64-mingw32-ld --shared -e 0 -o prefix/drive_c/windows/system32/bcryptprimitives.dll empty.o forward.def
wineserver --wait
