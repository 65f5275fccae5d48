-- Lets the user edit a hunk before accepting it.
local message = require('agentls.message')
local place = require('agentls.place')
local scratch = require('agentls.scratch')
local server = require('agentls.server')
local text = require('agentls.text')

local M = {}

local PATIENCE_MS = 5000

---Waits for the server, since :wq may close the buffer only once the server has its text.
---@param buf integer
---@param hunk agentls.Hunk
local function write(buf, hunk)
  local revised = table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, false), '\n')
  local argument = { session = hunk.session, hunks = { hunk.id }, text = revised == '' and '' or revised .. '\n' }
  local taken, problem = false, nil
  server.execute('revise', argument, function()
    taken = true
  end, function(reason)
    problem = reason
  end)
  vim.wait(PATIENCE_MS, function()
    return taken or problem ~= nil
  end, 5)
  if not taken then
    return message.warn(problem or 'the server does not answer')
  end
  vim.bo[buf].modified = false
  vim.schedule(function() -- The hunk has a new id now.
    if scratch.is_loaded(buf) then
      vim.api.nvim_buf_delete(buf, { force = true })
    end
  end)
end

---Opens a hunk's new lines in a split. Writing it changes the proposal, not the file.
---@param hunk? agentls.Hunk
function M.open(hunk)
  if not hunk then
    return
  elseif hunk.state ~= 'pending' or hunk.kind == 'move' or hunk.kind == 'delete' then
    return message.warn('this hunk has no text to edit')
  end
  local source, buf, lines = place.cursor().buf, scratch.new('hunk'), text.lines(hunk.new)
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, lines)
  vim.bo[buf].buftype, vim.bo[buf].bufhidden, vim.bo[buf].modified = 'acwrite', 'wipe', false
  local win = vim.api.nvim_open_win(buf, true, { split = 'below', height = math.min(#lines + 3, 20) })
  vim.wo[win][0].winbar = (' Proposed for %s:%d%%= :w keeps your version '):format(text.for_bar(hunk.path), hunk.line)
  for _, option in ipairs({ 'filetype', 'expandtab', 'shiftwidth', 'tabstop' }) do
    vim.bo[buf][option] = vim.bo[source][option]
  end
  vim.api.nvim_create_autocmd('BufWriteCmd', {
    buffer = buf,
    callback = function()
      write(buf, hunk)
    end,
  })
end

return M
