-- This folder may have joined the runtime path after Neovim loaded its plugins.
vim.cmd.runtime('plugin/agentls.lua')

---@type vim.lsp.Config
return {
  cmd = { 'agentls', 'serve' },
  root_dir = function(buf, on_dir)
    if require('agentls.place').is_file(buf) then
      on_dir(vim.fs.root(buf, '.git'))
    end
  end,
  -- One server holds all projects; each after the first is added when it is first asked about.
  reuse_client = function(client, config)
    return client.name == config.name and not client:is_stopped()
  end,
  capabilities = {
    experimental = { agentls = true },
    general = { positionEncodings = { 'utf-16' } }, -- Neovim wants one encoding for all servers of a buffer.
  },
  on_init = function(client)
    require('agentls.actions').pass_diagnostics(client)
    require('agentls.server').on_init(client)
    require('agentls.events').catch_up()
  end,
  on_exit = vim.schedule_wrap(function(code, signal)
    require('agentls.server').on_exit(code, signal)
  end),
  commands = {
    ['agentls.open'] = function(command, context)
      require('agentls.actions').execute(command, context.bufnr)
    end,
    ['agentls.ask'] = function(command, context)
      require('agentls.actions').execute(command, context.bufnr)
    end,
  },
  handlers = {
    ['agentls/event'] = function(_, event)
      require('agentls.events').receive(event)
    end,
    ['workspace/applyEdit'] = function(_, params)
      return require('agentls.apply').edit(params.edit)
    end,
    ['window/showMessage'] = function(_, params)
      require('agentls.events').announce((params.message:gsub('^agentls: ', '')), params.type <= 2)
    end,
    -- The server's one request offers trust. Neovim's own dialog would take keys from someone who is typing.
    ['window/showMessageRequest'] = function()
      require('agentls.events').announce(
        'read .agentls.toml and .mcp.json, then :Agentls trust. They can run programs or send code elsewhere.',
        true
      )
      return vim.NIL
    end,
  },
}
