-- Completes @path and @Symbol from the server's index.
local place = require('agentls.place')
local server = require('agentls.server')
local text = require('agentls.text')

local M = {}

local PATIENCE_MS = 2000

---@param before string The line up to the cursor.
---@return string? typed What follows the @ that the cursor is after.
local function typed_mention(before)
  return (' ' .. before):match('[%s(]@(%S*)$')
end

---@param typed string
---@param use fun(items: { word: string, menu: string }[])
local function look_up(typed, use)
  local buf = place.cursor().buf
  server.within(buf, function(_, root)
    server.execute('complete', { text = typed, uri = vim.uri_from_fname(root) }, function(found)
      use(vim.tbl_map(function(mention)
        return { word = '@' .. text.line(mention.text), menu = mention.kind, equal = 1 }
      end, found))
    end)
  end)
end

---For the command line, which cannot be completed later.
---@param typed string
---@return string[]
function M.await(typed)
  local words
  look_up(typed, function(items)
    words = vim.tbl_map(function(item)
      return item.word
    end, items)
  end)
  vim.wait(PATIENCE_MS, function()
    return words ~= nil
  end, 10)
  return words or {}
end

---Opens the completion menu whenever a mention is being typed in a buffer.
---@param buf integer
function M.offer_in(buf)
  local offered ---@type string?
  ---@return string
  local function before_cursor()
    return vim.api.nvim_get_current_line():sub(1, vim.fn.col('.') - 1)
  end
  vim.bo[buf].completeopt = 'menuone,noselect'
  vim.api.nvim_create_autocmd({ 'TextChangedI', 'TextChangedP' }, {
    buffer = buf,
    callback = function()
      local before = before_cursor()
      local typed, is_new = typed_mention(before), before ~= offered
      offered = before
      if not typed or not is_new or vim.fn.complete_info({ 'selected' }).selected >= 0 then
        return
      end
      look_up(typed, function(items)
        if vim.api.nvim_get_current_buf() == buf and vim.fn.mode() == 'i' and before_cursor() == before then
          vim.fn.complete(#before - #typed, items)
        end
      end)
    end,
  })
end

return M
