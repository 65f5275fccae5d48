require('review_test')
require('chat_test')
require('setup_test')
require('support.suite').run(arg[1])
