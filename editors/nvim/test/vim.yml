# Tells selene about Neovim's global; lua-language-server checks its use.
globals:
  vim:
    any: true
