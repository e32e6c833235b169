# shellcheck shell=bash
# Installs whatever is missing. The other scripts source this, with Debian packages of their own in `also`.

packages=(
  build-essential ca-certificates curl python3
  fonts-liberation libfontconfig1 libvulkan1 libxcursor1 libxi6 libxkbcommon-x11-0 mesa-vulkan-drivers
  ${also[@]+"${also[@]}"}
)

if command -v apt-get >/dev/null; then
  missing=()
  for package in "${packages[@]}"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  if ((${#missing[@]})); then
    echo "Installing ${missing[*]}" >&2
    as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
  fi
elif [[ $OSTYPE == linux* ]]; then
  echo "No apt-get here. If something fails, install your system's equivalents of: ${packages[*]}" >&2
fi

PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
if ! command -v cargo >/dev/null; then
  echo "Installing Rust" >&2
  curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path >&2
fi
