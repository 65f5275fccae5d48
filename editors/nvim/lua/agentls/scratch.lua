local M = {}

---Makes a buffer that belongs to no file. It may hold a model's text, so modelines are off.
---@param name string
---@return integer buf
function M.new(name)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.bo[buf].modeline = false
  name = 'agentls://' .. name
  if vim.fn.bufexists(name) == 1 then
    vim.api.nvim_buf_delete(vim.fn.bufadd(name), { force = true })
  end
  vim.api.nvim_buf_set_name(buf, name)
  return buf
end

---@param buf? integer
---@return boolean
function M.is_loaded(buf)
  return buf ~= nil and vim.api.nvim_buf_is_loaded(buf)
end

return M
