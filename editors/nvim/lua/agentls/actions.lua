-- The server's code actions, from Neovim's menu or by name.
local apply = require('agentls.apply')
local ask = require('agentls.ask')
local message = require('agentls.message')
local options = require('agentls.options')
local place = require('agentls.place')
local prompt = require('agentls.prompt')
local server = require('agentls.server')
local sessions = require('agentls.sessions')

local M = {}

---Neovim shows a server only its own diagnostics, and agentls has none. This shows it those of all sources.
---@param client vim.lsp.Client
function M.pass_diagnostics(client)
  local request = client.request
  ---@diagnostic disable-next-line: duplicate-set-field
  client.request = function(self, method, params, handler, buf)
    if method == 'textDocument/codeAction' then
      local at = { buf = buf or 0, range = params.range }
      params = vim.tbl_deep_extend('force', params, { context = { diagnostics = place.diagnostics(at) } })
    end
    return request(self, method, params, handler, buf)
  end
end

---Carries out the command of an action. It leaves a running task alone, and starts a session beside it.
---@param command lsp.Command
---@param buf integer
function M.execute(command, buf)
  local argument = command.arguments[1] --[[@as agentls.Argument]]
  local at = { buf = buf, range = argument.range }
  if command.command == 'agentls.open' then
    return prompt.open_at(at)
  end
  ---@type agentls.Request
  local request = { prompt = argument.prompt, mode = argument.mode, place = at }
  if sessions.current and sessions.is_active(sessions.current.status) then
    request.session = false
  end
  ask.send(request)
end

---Runs the action whose title starts in a certain way.
---@param title string
---@param at agentls.Place
---@param if_absent? string What to tell the user if the server does not offer it there.
function M.run(title, at, if_absent)
  local uri = place.is_file(at.buf) and vim.uri_from_bufnr(at.buf) or 'untitled:' .. at.buf
  server.with(function(client)
    client:request('textDocument/codeAction', { textDocument = { uri = uri }, range = at.range }, function(_, actions)
      for _, action in ipairs(actions or {}) do
        if vim.startswith(action.title, title) then
          return M.execute(action.command, at.buf)
        end
      end
      if if_absent then
        message.warn(if_absent)
      end
    end, at.buf)
  end)
end

---@type table<string, true> The lines that have been run, so that saving again does not run them again.
local ran = {}

vim.api.nvim_create_autocmd('BufWritePost', {
  group = vim.api.nvim_create_augroup('agentls.actions', {}),
  callback = function(event)
    if not options.get().run_comments_on_save or apply.saving then
      return
    end
    for row, line in ipairs(vim.api.nvim_buf_get_lines(event.buf, 0, -1, false)) do
      local key = event.buf .. ' ' .. vim.trim(line)
      if line:find('%f[%w][Aa][Ii][!?]') and not ran[key] then
        ran[key] = true
        M.run('Run this comment', place.lines(event.buf, row, row))
      end
    end
  end,
})

return M
