# Goes to the repository's root, and defines `drive SCRIPT`, which runs a Lua script in a headless Neovim.
cd "$(dirname "$0")"
until [ -f go.mod ] || [ "$PWD" = / ]; do cd ..; done
PATH=$PWD/.tools/bin:$PATH
.ci/need nvim nvim=0.12.2 neovim 'nvim --clean --headless -c "if has(\"nvim-0.11\") | quit | else | cquit | endif"'

drive() {
  if [ ! -x bin/agentls ]; then
    echo "bin/agentls is missing; run make build" >&2
    exit 1
  fi
  nvim --clean -n --cmd 'lua package.path = "editors/nvim/test/?.lua;" .. package.path' -l "$@"
}
