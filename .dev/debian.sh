# The tools from Debian 12's or 13's packages. Sourced by ./dev.

declare -A packages_for=(
    [build]="gcc libc6-dev cmake ninja-build python3 clang-$llvm llvm-$llvm-dev libsleef-dev
        libxxhash-dev libjansson-dev libedit-dev libcmocka-dev opencl-headers ocl-icd-opencl-dev"
    [demo]="clinfo"
    [test]="chromium clinfo locales python3-numpy python3-pyopencl python3-pytest piglit
        pocl-opencl-icd"
    [lint]="git clang-format-$llvm clang-tidy-$llvm flake8 mypy python3-numpy python3-pytest
        libc6-dev-amd64-cross libc6-dev-arm64-cross"
    [bench]="clinfo python3-numpy python3-pyopencl"
    [fuzz]="libclang-rt-$llvm-dev"
    [piglit]="piglit"
    [package]="dpkg-dev file"
    [arm64]="gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user-static"
)
spirv_packages="llvm-spirv-$translator spirv-tools"
python=/usr/bin/python3 # the one that has Debian's PyOpenCL

# unpack_debian_13 FOLDER ARCHITECTURE PACKAGES...; with all that they need, from this machine's
# mirror. It installs nothing.
unpack_debian_13() {
    local folder=$1 architecture=$2 mirror package
    shift 2
    [[ ! -f $folder/packages || $(<"$folder/packages") != "$*" ]] || return 0
    echo "dev: unpacking Debian 13's $* in $folder" >&2
    local find_mirror=(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian')
    [[ $("${find_mirror[@]}") ]] || as_root apt-get update -qq
    mirror=$("${find_mirror[@]}" | sed -n 1p)
    rm -rf "$folder"
    mkdir -p "$folder"/apt/{lists,archives}/partial
    touch "$folder/apt/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" \
        >"$folder/apt/sources.list"
    local apt=(apt-get -qqy -o Dir::State="$folder/apt" -o Dir::State::status="$folder/apt/status"
        -o Dir::Cache="$folder/apt" -o Dir::Etc::SourceList="$folder/apt/sources.list"
        -o Dir::Etc::SourceParts=- -o APT::Architecture="$architecture"
        -o APT::Architectures="$architecture" -o APT::Sandbox::User="$(id -un)"
        -o Debug::NoLocking=true)
    "${apt[@]}" update >&2
    "${apt[@]}" install --download-only --no-install-recommends "$@" >&2
    for package in "$folder"/apt/archives/*.deb; do
        dpkg-deb --extract "$package" "$folder"
    done
    ln -s usr/lib "$folder/lib"
    rm -r "$folder/apt"
    echo "$*" >"$folder/packages"
}

# Debian 12's own are too old. These run on the C library that came with them.
borrow_spirv_tools() {
    local root=$tools/debian-spirv program libraries
    unpack_debian_13 "$root" "$(dpkg --print-architecture)" $spirv_packages
    libraries=$(echo "$root"/usr/lib/*-linux-gnu)
    mkdir -p "$root/programs"
    for program in "llvm-spirv-$translator" spirv-val spirv-as; do
        [[ ! -x $root/programs/$program ]] || continue
        printf '#!/bin/sh\nexec %q --library-path %q %q "$@"\n' "$libraries"/ld-linux* \
            "$libraries" "$root/usr/bin/$program" >"$root/programs/$program"
        chmod +x "$root/programs/$program"
    done
    cmake_options=(-DCMAKE_PROGRAM_PATH="$root/programs")
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi >&2
}

# need PURPOSES...
need() {
    local purpose package wanted=${packages_for[build]} missing=()
    for purpose; do
        wanted+=" ${packages_for[$purpose]}"
    done
    [[ $system == debian-12 ]] || wanted+=" $spirv_packages"
    for package in $wanted; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    if ((${#missing[@]})); then
        echo "dev: installing ${missing[*]}" >&2
        as_root apt-get update -qq
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qqy --no-install-recommends "${missing[@]}"
    fi
    [[ $system != debian-12 ]] || borrow_spirv_tools
}
