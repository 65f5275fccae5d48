-- Colours for code that is not in a buffer of its own language.
local M = {}

local namespace = vim.api.nvim_create_namespace('agentls.colours')
local MAX_LINES = 500 -- More would take a noticeable time to parse.

---Tints the background with a colour, so that code keeps its own colours on top.
---@param colour integer
---@return integer
local function tint(colour)
  local ground = vim.api.nvim_get_hl(0, { name = 'Normal' }).bg or (vim.o.background == 'dark' and 0 or 0xffffff)
  local mixed = 0
  for _, unit in ipairs({ 0x10000, 0x100, 1 }) do
    local from, to = math.floor(ground / unit) % 256, math.floor(colour / unit) % 256
    mixed = mixed + math.floor(from + (to - from) * 0.2) * unit
  end
  return mixed
end

function M.define()
  local dark = vim.o.background == 'dark'
  vim.api.nvim_set_hl(0, 'AgentlsNew', { default = true, bg = tint(0x2ea043), ctermbg = dark and 22 or 194 })
  vim.api.nvim_set_hl(0, 'AgentlsOld', { default = true, bg = tint(0xf85149), ctermbg = dark and 52 or 224 })
  vim.api.nvim_set_hl(0, 'AgentlsNote', { default = true, link = 'DiagnosticWarn' })
end

---The highlight group of each byte of each line, if tree-sitter has the language.
---@param lines string[]
---@param filetype string
---@return table<integer, table<integer, string>> groups By line and byte, from 1.
local function groups_of(lines, filetype)
  local language = #lines <= MAX_LINES and filetype:find('^[%w_]+$') and vim.treesitter.language.get_lang(filetype)
  local source, groups = table.concat(lines, '\n'), vim.defaulttable(function()
    return {}
  end)
  local query = language and vim.treesitter.language.add(language) and vim.treesitter.query.get(language, 'highlights')
  if not language or not query then
    return groups
  end
  for id, node in query:iter_captures(vim.treesitter.get_string_parser(source, language):parse()[1]:root(), source) do
    local name, top, left, bottom, right = query.captures[id], node:range()
    for row = top, (name:find('spell$') or name:find('^_')) and -1 or math.min(bottom, #lines - 1) do
      for byte = row == top and left + 1 or 1, row == bottom and right or #lines[row + 1] do
        groups[row + 1][byte] = '@' .. name .. '.' .. language
      end
    end
  end
  return groups
end

---Cuts lines of code into runs of one colour.
---@param lines string[]
---@param filetype string
---@return { text: string, group?: string }[][]
function M.runs(lines, filetype)
  local groups, all = groups_of(lines, filetype), {}
  for row, line in ipairs(lines) do
    local runs, start, of = {}, 1, groups[row]
    for byte = 1, #line do
      if byte == #line or of[byte + 1] ~= of[start] then
        table.insert(runs, { text = line:sub(start, byte), group = of[start] })
        start = byte + 1
      end
    end
    all[row] = runs
  end
  return all
end

---Colours the fenced blocks of the chat that end in its new lines.
---@param buf integer
---@param lines string[]
---@param same integer How many lines are not new.
function M.code_blocks(buf, lines, same)
  vim.api.nvim_buf_clear_namespace(buf, namespace, same, -1)
  for last = same + 1, #lines do
    local first = lines[last]:find('^%s*```$') and last - 1 or 0
    while first > 0 and not lines[first]:find('^%s*```') do
      first = first - 1
    end
    local label = first > 0 and lines[first]:match('```(%w+)')
    if label then
      vim.api.nvim_buf_clear_namespace(buf, namespace, first, last)
      for i, runs in ipairs(M.runs(vim.list_slice(lines, first + 1, last - 1), label)) do
        local column = 0
        for _, run in ipairs(runs) do
          vim.api.nvim_buf_set_extmark(
            buf,
            namespace,
            first + i - 1,
            column,
            { end_col = column + #run.text, hl_group = run.group }
          )
          column = column + #run.text
        end
      end
    end
  end
end

vim.api.nvim_create_autocmd(
  'ColorScheme',
  { group = vim.api.nvim_create_augroup('agentls.colours', {}), callback = M.define }
)

return M
