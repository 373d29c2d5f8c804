# Debian's Chromium, with its ChromeDriver on PATH. conda-forge has neither, so they are installed on the machine.
find_tool() { have chromedriver && command -v chromium; }

install_tool() {
  if [ "$(id -u)" != 0 ] || ! have apt-get; then
    need 'Chromium and ChromeDriver' 'sudo apt-get install chromium chromium-driver' 'brew install chromium chromedriver'
  fi
  apt-get update --quiet
  DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends chromium chromium-driver
  mkdir -p "$dir/bin"
  ln -sf "$(command -v chromium)" "$path"
}
