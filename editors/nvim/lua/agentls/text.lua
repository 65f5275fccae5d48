local M = {}

---Drops colour codes and carriage returns, and replaces any other control character but tab and line feed.
---@param text string
---@return string
function M.plain(text)
  return (text:gsub('\27%[[%d;]*m', ''):gsub('\r', ''):gsub('[%z\1-\8\11-\31\127]', '�'))
end

---@param text string
---@return string
function M.line(text)
  return vim.trim((M.plain(text):gsub('%s+', ' ')))
end

---Splits whole lines, whatever their endings.
---@param text? string
---@return string[]
function M.lines(text)
  return text and vim.split(text:gsub('\r\n', '\n'):gsub('\n$', ''), '\n', { plain = true }) or {}
end

---Makes text safe as part of a 'statusline' or 'winbar', where % starts an expression.
---@param text string
---@return string
function M.for_bar(text)
  return (M.line(text):gsub('%%', '%%%%'))
end

---@param n integer
---@param noun string
---@return string
function M.count(n, noun)
  return ('%d %s%s'):format(n, noun, n == 1 and '' or 's')
end

return M
