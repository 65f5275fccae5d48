-- The virtual lines of a hunk.
local colours = require('agentls.colours')
local text = require('agentls.text')

local M = {}

---@alias agentls.VirtualLine [string, string|string[]][]

local TO_THE_EDGE = { (' '):rep(400), 'AgentlsNew' }

---@param hunk agentls.Hunk
---@return string? note What the lines alone do not show.
function M.note(hunk)
  if hunk.state == 'conflict' then
    return 'In conflict; :Agentls /redo, or reject'
  end
  return ({
    create = 'New file',
    delete = 'Deletes this file',
    move = 'Moves this file to ' .. text.line(hunk.to or ''),
  })[hunk.kind]
end

---Adds a line of code as one or more virtual lines. Neovim would cut off what does not fit, and hide it from review.
---@param into agentls.VirtualLine[]
---@param runs { text: string, group?: string }[]
---@param width integer
---@param tabstop integer
local function wrap(into, runs, width, tabstop)
  local line, column = {}, 0
  for _, run in ipairs(runs) do
    local groups, piece = { 'AgentlsNew', run.group }, ''
    for character in run.text:gmatch('.[\128-\191]*') do
      if character == '\t' then
        character = (' '):rep(tabstop - column % tabstop)
      elseif character:find('%c') then
        character = '^' .. string.char((character:byte() + 64) % 128)
      end
      local cells = character:byte() < 128 and #character or vim.api.nvim_strwidth(character)
      if column + cells > width then
        table.insert(into, vim.list_extend(line, { { piece, groups }, TO_THE_EDGE }))
        line, column, piece = { { '↪ ', { 'AgentlsNew', 'NonText' } } }, 2, ''
      end
      piece, column = piece .. character, column + cells
    end
    table.insert(line, { piece, groups })
  end
  table.insert(into, vim.list_extend(line, { TO_THE_EDGE }))
end

---@param hunk agentls.Hunk
---@param buf integer
---@param width integer
---@return agentls.VirtualLine[]
function M.lines(hunk, buf, width)
  local note = M.note(hunk)
  local lines = { note and { { note, 'AgentlsNote' } } }
  for _, runs in ipairs(colours.runs(text.lines(hunk.new), vim.bo[buf].filetype)) do
    wrap(lines, runs, math.max(width, 20), vim.bo[buf].tabstop)
  end
  return lines
end

return M
