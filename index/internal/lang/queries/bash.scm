(comment) @comment
(command name: (command_name) @_source argument: (_) @module (#any-of? @_source "source" "."))

(function_definition name: (_) @name) @def.function
(variable_assignment name: (variable_name) @name) @def.variable @is.merged

(command_name (word) @use.callee)
(variable_name) @use
