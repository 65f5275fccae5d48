-- A file, and a reply that changes it in two places.
local Model = require('support.model')

local M = {}

M.text = [[
local function add(a, b)
  return a - b
end

local function half(n)
  return n / 3
end

return { add = add, half = half }
]]

M.files = { ['calc.lua'] = M.text }

function M.two_edits()
  return { calls = { Model.edit('calc.lua', 'a - b', 'a + b'), Model.edit('calc.lua', 'n / 3', 'n / 2') } }
end

function M.with(old, new, text)
  return ((text or M.text):gsub(vim.pesc(old), new))
end

return M
