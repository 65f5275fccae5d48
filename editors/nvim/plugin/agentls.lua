if vim.g.loaded_agentls or vim.fn.has('nvim-0.11') == 0 then
  return
end
vim.g.loaded_agentls = true

vim.api.nvim_create_user_command('Agentls', function(call)
  require('agentls.commands').run(call)
end, {
  nargs = '*',
  range = true,
  desc = 'Ask the agent, or review its changes',
  complete = function(word, line, column)
    return require('agentls.commands').complete(word, line:sub(1, column))
  end,
})

local commands = 'ask,plan,proceed,fix,explain,tests,document,run,answer,stop,toggle,new,sessions,model,trace,'
  .. 'next,previous,review,accept,accept file,accept all,reject,reject file,reject all,comment,edit,undo,'
  .. 'commit,effects,processes,recheck,rewind,retry,fork,trust,log,restart'
for name in vim.gsplit(commands, ',') do
  local keys = ('<Plug>(agentls-%s)'):format((name:gsub(' ', '-')))
  vim.keymap.set('n', keys, ('<Cmd>Agentls %s<CR>'):format(name), { desc = 'agentls: ' .. name })
  vim.keymap.set('x', keys, (':Agentls %s<CR>'):format(name), { desc = 'agentls: ' .. name, silent = true })
end
