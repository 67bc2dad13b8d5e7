#!/bin/sh
# Makes the virtual environment $1 from requirements.txt, with guisweep installed in place.
set -eu
venv=$1
tools=$PWD/.tools

# Tried, not just looked up: a pyenv shim is on PATH even when it leads nowhere.
works() { "$@" --version >/dev/null 2>&1; }

install_uv() {
    echo "Installing uv into $tools"
    pinned=$(grep '^uv==' requirements.txt)
    if works python3 -m pip; then
        python3 -m pip install --quiet --upgrade --target "$tools" "$pinned" && return
    fi
    if python3 -m venv "$tools" >/dev/null 2>&1; then
        "$tools/bin/python" -m pip install --quiet "$pinned" && return
    fi
    # Without pip, uv's own installer is the only way. uv then fetches Python if need be.
    if works curl; then
        curl -LsSf https://astral.sh/uv/install.sh | UV_UNMANAGED_INSTALL="$tools/bin" sh
    fi
}

# On Linux, PyPI's PyTorch brings gigabytes of CUDA libraries, which only an NVIDIA GPU can use.
wants_cpu_torch() {
    [ -z "${UV_TORCH_BACKEND:-}" ] && [ "$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1
}

cpu_torch_answers() {
    UV_HTTP_RETRIES=0 UV_HTTP_TIMEOUT=10 "$uv" pip install --python "$venv/bin/python" --quiet \
        --dry-run --reinstall --no-deps --torch-backend=cpu "$(grep '^torch==' requirements.txt)" \
        2>/dev/null
}

if [ "$(uname)" = Darwin ] && [ "$(uname -m)" != arm64 ]; then
    echo "error: Ray and PyTorch have no builds for Intel Macs, or for a shell under Rosetta." \
        "Use a Linux machine or container." >&2
    exit 1
fi

if works uv; then
    uv=uv
else
    uv=$tools/bin/uv
    works "$uv" || install_uv
    works "$uv" || {
        echo "error: cannot install uv. Install pip or curl, or uv itself, and try again." >&2
        exit 1
    }
fi

works "$venv/bin/python" || "$uv" venv --quiet --no-project --clear --python '>=3.11' "$venv"

requirements=requirements.txt
set --
if [ "$(uname)" = Darwin ] && [ "$(sw_vers -productVersion | cut -d . -f 1)" -lt 14 ]; then
    echo "The pinned PyTorch needs macOS 14, so the last one for this Mac is installed."
    requirements=$venv/requirements-mac.txt
    sed 's/^torch==[^ ]*/torch==2.10.0/' requirements.txt >"$requirements"
elif wants_cpu_torch; then
    if cpu_torch_answers; then
        requirements=$venv/requirements-cpu.txt
        grep -Ev '^(nvidia-|cuda-|triton==)' requirements.txt >"$requirements"
        set -- --torch-backend=cpu
    else
        echo "PyTorch's own index does not answer, so its larger build for CUDA is installed."
    fi
fi
# Every actor imports Ray and perhaps PyTorch, which takes twice as long without bytecode.
"$uv" pip install --python "$venv/bin/python" --compile-bytecode "$@" -r "$requirements" -e .
