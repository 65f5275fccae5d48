-- The flow with no plugin, by the editor's own code actions: ask, send, review, accept, save.
local patience = tonumber(vim.env.PATIENCE_MS)

local function await(what, condition)
  if not vim.wait(patience, condition, 20) then
    error('timed out waiting for ' .. what .. ' in:\n' .. table.concat(vim.fn.getline(1, '$'), '\n'))
  end
end

local function text()
  return table.concat(vim.fn.getline(1, '$'), '\n')
end

local function enter(suffix)
  await('a ' .. suffix .. ' file', function()
    local client = vim.lsp.get_clients({ bufnr = 0 })[1]
    return vim.endswith(vim.api.nvim_buf_get_name(0), suffix) and client ~= nil and client.initialized
  end)
end

local function choose(title)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, title)
    end,
  })
end

vim.lsp.config('agentls', { cmd = { 'agentls', 'serve' }, root_markers = { '.git', 'go.mod' } })
vim.lsp.enable('agentls')
vim.cmd.edit(vim.env.FILE)
enter(vim.env.FILE)
local source, saved = vim.api.nvim_get_current_buf(), vim.fn.readfile(vim.env.FILE)
vim.fn.cursor(tonumber(vim.env.LINE), 1)

choose('Ask agent')
enter('.md')
vim.cmd.normal({ 'i' .. vim.env.PROMPT, bang = true })
choose('Send')
vim.api.nvim_buf_set_lines(source, 0, 0, true, { '// Typed meanwhile: é😀' })
await('the end of the task', function()
  return text():find('**Done**', 1, true) or text():find('**Failed', 1, true)
end)
print(text())

vim.fn.cursor(1, 1) -- Under -l, Neovim fails to show a document from a blank line.
choose('Review')
enter('.diff')
print(text())
assert(vim.deep_equal(saved, vim.fn.readfile(vim.env.FILE)), 'the file changed before the accept')
choose('Accept all')
await('the accept', function()
  return not text():find(' @@ h%d+\n')
end)
vim.cmd.wall()
