(class_heritage (_) @base)
(field_definition property: (_) @name value: [(arrow_function) (function_expression !name)] @skip) @def.function
(field_definition property: (_) @name value: (_)? @value) @def.field
(formal_parameters (_)+ @def.parameter)
(assignment_expression left: (member_expression object: (this) property: (_) @name) right: (_) @value) @def.field @is.own.merged
(assignment_expression left: (identifier) @name right: (_) @value) @assign
