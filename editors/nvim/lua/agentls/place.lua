-- Where in the user's code a request comes from.
local M = {}

---@class agentls.Place
---@field buf integer
---@field range lsp.Range In UTF-16 units.

---@param buf integer
---@return boolean
function M.is_file(buf)
  local name = vim.api.nvim_buf_get_name(buf)
  return vim.bo[buf].buftype == '' and name ~= '' and not name:find('^%a[%w+.-]*://') and vim.fn.isdirectory(name) == 0
end

---The loaded buffers of files, by their paths with links resolved, as the server has them.
---@return table<string, integer>
function M.buffers()
  local found = {}
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buf) and M.is_file(buf) then
      found[vim.fn.resolve(vim.api.nvim_buf_get_name(buf))] = buf
    end
  end
  return found
end

---A buffer's project: its git work tree, or else the current folder if that holds it and is not the whole home,
---or else its own folder.
---@param buf integer
---@return string
function M.root(buf)
  local cwd = vim.fn.getcwd()
  if not M.is_file(buf) then
    return vim.fs.root(cwd, '.git') or cwd
  end
  local file = vim.fn.resolve(vim.api.nvim_buf_get_name(buf))
  local in_cwd = vim.fs.relpath(cwd, file) and not vim.fs.relpath(cwd, vim.uv.os_homedir() or cwd)
  return vim.fs.root(file, '.git') or in_cwd and cwd or vim.fs.dirname(file)
end

---The window that the user was last editing in, if the tab has one.
---@return integer?
function M.window()
  local recent = { vim.api.nvim_get_current_win(), vim.fn.win_getid(vim.fn.winnr('#')) }
  return vim.iter(vim.list_extend(recent, vim.api.nvim_tabpage_list_wins(0))):find(function(win)
    return win ~= 0 and vim.fn.win_gettype(win) == '' and vim.bo[vim.api.nvim_win_get_buf(win)].buftype == ''
  end)
end

---@param buf integer
---@param row integer From 0.
---@param byte integer From 0; may lie past the end of the line.
---@return lsp.Position
local function position(buf, row, byte)
  local line = vim.api.nvim_buf_get_lines(buf, row, row + 1, false)[1] or ''
  return { line = row, character = vim.str_utfindex(line, 'utf-16', math.min(byte, #line)) }
end

---@param buf integer
---@param first integer From 1.
---@param last integer
---@return agentls.Place
function M.lines(buf, first, last)
  return { buf = buf, range = { start = position(buf, first - 1, 0), ['end'] = position(buf, last - 1, vim.v.maxcol) } }
end

---The cursor in the window that the user was last editing in.
---@return agentls.Place
function M.cursor()
  local win = M.window() or 0
  local buf, cursor = vim.api.nvim_win_get_buf(win), vim.api.nvim_win_get_cursor(win)
  local at = position(buf, cursor[1] - 1, cursor[2])
  return { buf = buf, range = { start = at, ['end'] = at } }
end

---What a command was called on: its range, or else the cursor.
---@param call vim.api.keyset.create_user_command.command_args
---@return agentls.Place
function M.of_command(call)
  if call.range == 0 then
    return M.cursor()
  end
  local buf, from, to = vim.api.nvim_get_current_buf(), vim.fn.getpos("'<"), vim.fn.getpos("'>")
  local place = M.lines(buf, call.line1, call.line2)
  if vim.fn.visualmode() == 'v' and from[2] == call.line1 and to[2] == call.line2 then
    place.range =
      vim.lsp.util.make_given_range_params({ from[2], from[3] - 1 }, { to[2], to[3] - 1 }, buf, 'utf-16').range
  end
  return place
end

---@param place agentls.Place
---@return boolean
function M.is_selection(place)
  return not vim.deep_equal(place.range.start, place.range['end'])
end

---What any source reports on the lines of a place, worst first.
---@param place agentls.Place
---@return lsp.Diagnostic[]
function M.diagnostics(place)
  local found = vim.tbl_filter(function(d)
    return d.lnum <= place.range['end'].line and d.end_lnum >= place.range.start.line
  end, vim.diagnostic.get(place.buf))
  table.sort(found, function(a, b)
    return a.severity < b.severity
  end)
  return vim.tbl_map(function(d)
    local range = { start = position(place.buf, d.lnum, d.col), ['end'] = position(place.buf, d.end_lnum, d.end_col) }
    return { range = range, message = d.message }
  end, found)
end

---@param place agentls.Place
---@return string
function M.describe(place)
  local name = M.is_file(place.buf) and vim.fn.fnamemodify(vim.api.nvim_buf_get_name(place.buf), ':t') or '[No Name]'
  local first, last = place.range.start.line + 1, place.range['end'].line + 1
  return first == last and ('%s:%d'):format(name, first) or ('%s:%d-%d'):format(name, first, last)
end

return M
