-- A small test runner.
local M = {}

local tests, cleanups = {}, {}

function M.test(name, body)
  table.insert(tests, { name = name, body = body })
end

-- Runs after the current test, and is told whether that failed.
function M.afterwards(cleanup)
  table.insert(cleanups, 1, cleanup)
end

function M.clean_up(failed)
  while #cleanups > 0 do
    table.remove(cleanups, 1)(failed)
  end
end

function M.equal(actual, expected)
  if not vim.deep_equal(actual, expected) then
    error(('expected %s, got %s'):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

local function settle(get, is_right, wanted)
  local actual
  local function check()
    actual = get()
    return is_right(actual)
  end
  if not vim.wait(20000, check, 10) then
    error(('waited for %s, got %s'):format(vim.inspect(wanted), vim.inspect(actual):sub(1, 500)), 3)
  end
end

-- Waits for a function to give a value.
function M.becomes(get, expected)
  settle(get, function(actual)
    return vim.deep_equal(actual, expected)
  end, expected)
end

-- Waits for a function to give text with a part in it.
function M.comes_to_hold(get, part)
  settle(get, function(actual)
    return actual and actual:find(part, 1, true) ~= nil
  end, part)
end

function M.run(pattern)
  io.output():setvbuf('line')
  local passed, failed = 0, 0
  for _, test in ipairs(tests) do
    if test.name:find(pattern or '') then
      local ok, problem = xpcall(test.body, debug.traceback)
      io.write(ok and 'ok   ' or 'FAIL ', test.name, '\n', ok and '' or problem .. '\n')
      M.clean_up(not ok)
      passed, failed = passed + (ok and 1 or 0), failed + (ok and 0 or 1)
    end
  end
  io.write(('%d passed, %d failed\n'):format(passed, failed))
  vim.cmd.cquit({ count = (failed > 0 or passed == 0) and 1 or 0 })
end

return M
