-- The connection: starting the server, showing it every file, and sending it commands.
local message = require('agentls.message')
local place = require('agentls.place')

local M = {}

local CRASH_LOOP_SECONDS = 10

---@type fun(client: vim.lsp.Client)[]
local waiting = {}
local last_crash = 0

---@return vim.lsp.Client? client The server, if it is ready.
function M.client()
  return vim.iter(vim.lsp.get_clients({ name = 'agentls' })):find(function(client)
    return not client:is_stopped()
  end)
end

---@return string? program What the configuration runs, unless it is a function.
function M.program()
  local cmd = vim.lsp.config.agentls.cmd
  return type(cmd) == 'table' and cmd[1] or nil
end

---@return string? problem Why the server cannot start, if that is known.
function M.missing()
  local program = M.program()
  if program and vim.fn.executable(program) == 0 then
    return ('cannot find the program "%s"; see :help agentls-install'):format(program)
  end
end

---@param on_error? fun(problem: string)
---@return boolean started
local function start(on_error)
  local problem = M.missing()
  if problem then
    (on_error or message.warn)(problem)
    return false
  end
  local config = vim.deepcopy(vim.lsp.config.agentls) --[[@as vim.lsp.Config]]
  config.root_dir = vim.fs.root(vim.fn.getcwd(), '.git')
  return vim.lsp.start(config, { attach = false, reuse_client = config.reuse_client }) ~= nil
end

---Calls a function once the server is ready, and starts it if need be.
---@param use fun(client: vim.lsp.Client)
---@param on_error? fun(problem: string) By default the user is told.
function M.with(use, on_error)
  local client = M.client()
  if client then
    use(client)
  elseif start(on_error) then
    table.insert(waiting, use)
  end
end

---Like `with`, and the buffer's project is among the server's workspace folders.
---@param buf integer
---@param use fun(client: vim.lsp.Client, root: string)
---@param on_error? fun(problem: string)
function M.within(buf, use, on_error)
  local root = place.root(buf)
  M.with(function(client)
    M.add_folder(client, root)
    use(client, root)
  end, on_error)
end

---@param client vim.lsp.Client
---@param root string
function M.add_folder(client, root)
  local folder, known = { uri = vim.uri_from_fname(root), name = root }, client.workspace_folders or {}
  if not vim.iter(known):any(function(other)
    return other.uri == folder.uri
  end) then
    client.workspace_folders = vim.list_extend(known, { folder })
    client:notify('workspace/didChangeWorkspaceFolders', { event = { added = { folder }, removed = {} } })
  end
end

---Runs one of the server's commands.
---@param name string Without "agentls.".
---@param argument table
---@param on_result? fun(result: any)
---@param on_error? fun(problem: string) By default the user is told.
function M.execute(name, argument, on_result, on_error)
  M.with(function(client)
    client:request(
      'workspace/executeCommand',
      { command = 'agentls.' .. name, arguments = { argument } },
      function(err, result)
        if err then
          (on_error or message.warn)(err.message)
        elseif on_result then
          on_result(result)
        end
      end
    )
  end, on_error)
end

---Sends the changes that Neovim is holding back. It does so before any notification, and this one means nothing.
---@param client vim.lsp.Client
function M.flush(client)
  ---@diagnostic disable-next-line: param-type-mismatch
  client:notify('$/flush', vim.empty_dict())
end

---@param client vim.lsp.Client
function M.on_init(client)
  -- vim.lsp.enable() passes over files that have no file type.
  vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufWritePost' }, {
    group = vim.api.nvim_create_augroup('agentls.server', {}),
    callback = function(event)
      if not client:is_stopped() and place.is_file(event.buf) then
        vim.lsp.buf_attach_client(event.buf, client.id)
      end
    end,
  })
  vim.schedule(function() -- By then Neovim has opened the buffers that were waiting for the server.
    for _, buf in pairs(place.buffers()) do
      vim.lsp.buf_attach_client(buf, client.id)
    end
    local ready = waiting
    waiting = {}
    for _, use in ipairs(ready) do
      use(client)
    end
  end)
end

---Starts a crashed server again, unless it keeps crashing. Neovim has told the user.
---@param code integer
---@param signal integer
function M.on_exit(code, signal)
  local crashed = code ~= 0 or signal ~= 0 and signal ~= vim.uv.constants.SIGTERM
  if not crashed or vim.v.exiting ~= vim.NIL then
    return
  end
  waiting = {}
  if os.time() - last_crash > CRASH_LOOP_SECONDS then
    vim.schedule(start)
  end
  last_crash = os.time()
end

function M.restart()
  local client = M.client()
  if client then
    client:stop()
    vim.wait(5000, function() -- It holds its sessions until it has ended.
      return vim.lsp.get_client_by_id(client.id) == nil
    end)
  end
  start()
end

return M
