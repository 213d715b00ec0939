# shellcheck shell=bash
# What `run` and `long` share. They source it from the repository's root.

step() {
    printf '\n== %s (at %d s)\n' "$*" "$SECONDS"
    "$@"
}

# Installs those of these Debian packages that are missing.
need_packages() {
    local package missing=() sudo=()
    for package in "$@"; do
        [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || sudo=(sudo)
    step "${sudo[@]}" apt-get update --quiet
    step "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --no-install-recommends "${missing[@]}"
}

# Runs tests/pipeline, which needs Blender, OpenEXR and OpenColorIO.
pipeline_tests() {
    local venv=$PWD/target/pipeline
    need_packages libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxxf86vm1
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement tests/pipeline/requirements.txt
    WELKIN=${WELKIN:-$PWD/target/release/welkin} PATH=$venv/bin:$PATH python -B -m unittest discover --start-directory tests/pipeline "$@"
}

# Puts the packages of tools/requirements.txt on the PATH.
need_python_tools() {
    local venv=$PWD/target/python
    [[ -x $venv/bin/pip ]] || step python3 -m venv "$venv"
    step "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement tools/requirements.txt
    PATH=$venv/bin:$PATH
}
