# The tools in private conda-forge environments, which need no root. What is built with them runs on
# any glibc from 2.28. Sourced by ./dev.

declare -A packages_for=(
    [build]="gcc=14 binutils sysroot_linux-$(uname -m | sed s/x86_//)=2.28 cmake ninja
        python=3.12 clang-$llvm llvmdev=$llvm sleef xxhash jansson libedit cmocka opencl-headers
        ocl-icd spirv-tools>=2025"
    [demo]="clinfo"
    [test]="clinfo numpy pyopencl pytest"
    [bench]="clinfo numpy pyopencl"
    [fuzz]="compiler-rt=$llvm"
    [package]="patchelf zstd tar"
)
environment=$tools/conda
python=$environment/bin/python3

# fill_environment FOLDER PACKAGES...
fill_environment() {
    local folder=$1 conda action=create package missing=()
    shift
    for package; do
        grep -qsxF "$package" "$folder/packages" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    conda=$(type -P micromamba mamba conda | sed -n 1p) || true
    [[ $conda ]] || fail "this needs conda-forge's packages: put micromamba, mamba or conda on the PATH"
    echo "dev: installing ${missing[*]} in $folder" >&2
    if [[ -f $folder/packages ]]; then action=install; else rm -rf "$folder"; fi
    "$conda" $action -qy -p "$folder" --override-channels -c conda-forge "$@" >&2
    printf '%s\n' "${missing[@]}" >>"$folder/packages"
}

# need PURPOSES...
need() {
    local purpose wanted=${packages_for[build]}
    for purpose; do
        [[ -v packages_for[$purpose] ]] || fail "$purpose needs Debian 12 or 13"
        wanted+=" ${packages_for[$purpose]}"
    done
    fill_environment "$environment" $wanted
    # Its package would hold the others to a validator that is too old.
    fill_environment "$tools/conda-translator" "llvm-spirv-$translator"
    export PATH=$environment/bin:$PATH
    cmake_options=(-DCMAKE_C_COMPILER="$environment/bin/gcc" -DCMAKE_PREFIX_PATH="$environment"
        -DCMAKE_PROGRAM_PATH="$tools/conda-translator/bin")
}
