(comment) @comment

(import_statement (aliased_import name: (_) @module)+)
(import_statement (dotted_name . (identifier) @name @value @module)+ @module) @def.import @is.hoisted
(import_from_statement module_name: (_) @module @value (wildcard_import)) @def.import @is.wildcard
(import_from_statement module_name: (_) @module @prefix) @from
(import_from_statement name: (dotted_name (identifier) @name @value)+) @def.import @is.hoisted
(aliased_import name: (_) @value alias: (_) @name) @def.import @is.hoisted
(future_import_statement (_)+ @module)
(dotted_name . (identifier) @of .) @same
[(global_statement (identifier)+ @name @value) (nonlocal_statement (identifier)+ @name @value)] @def.import @is.hoisted

; Declarations
(class_definition name: (_) @name) @def.class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript) (call)]+ @base))
(function_definition name: (identifier) @name (#any-of? @name "__init__")) @def.constructor
(function_definition name: (_) @name) @def.function
(function_definition return_type: (_) @result)
(decorated_definition
  (decorator [(identifier) @_name (attribute attribute: (_) @_name)])
  definition: (_) @is.getter (#any-of? @_name "property" "cached_property"))
(lambda body: (_) @return) @def.function
(return_statement (_) @return)
(function_definition body: (block (expression_statement (yield) @return)))
(type_alias_statement . (type [(identifier) @name (generic_type (identifier) @name)]) (type) @type) @def.alias
(type_alias_statement . (type (generic_type (type_parameter (type)+ @name) @def.typeparameter)))
type_parameters: (type_parameter (type)+ @name) @def.typeparameter

(parameters . (identifier) @name @def.variable @is.receiver (#any-of? @name "self" "cls"))
[(parameters [(identifier) (list_splat_pattern) (dictionary_splat_pattern)]+ @def.parameter)
 (lambda_parameters [(identifier) (list_splat_pattern) (dictionary_splat_pattern)]+ @def.parameter)]
[(list_splat_pattern (_) @of) (dictionary_splat_pattern (_) @of)] @same
(typed_parameter . (list_splat_pattern (_) @name) type: (_) @type.list) @def.parameter
(typed_parameter . (dictionary_splat_pattern (_) @name)) @def.parameter
[(typed_parameter . (identifier) @name type: (_) @type) (default_parameter name: (_) @name)
 (typed_default_parameter name: (_) @name type: (_) @type)] @def.parameter

(assignment
  left: (attribute object: (identifier) @_self attribute: (_) @name)
  type: (_)? @type right: (_)? @value (#any-of? @_self "self")) @def.field @is.own.merged
(assignment left: (_) @name type: (_)? @type right: (_)? @value) @def.variable @is.merged
(named_expression name: (_) @name value: (_) @value) @def.variable @is.merged.outer
(for_statement left: (_) @name right: (_) @value.__iter__.__next__) @def.variable @is.merged.local
(for_in_clause left: (_) @name right: (_) @value.__iter__.__next__) @def.variable @is.hoisted
(with_item (as_pattern . (_) @value.__enter__ alias: (_) @name) @def.variable @is.merged)
(except_clause (as_pattern . (_) @type alias: (_) @name) @def.variable @is.local)
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
(if_statement
  condition: (call function: (identifier) @_test arguments: (argument_list . (identifier) @name . [(identifier) (attribute)] @type))
  consequence: (_) @narrow (#any-of? @_test "isinstance"))

; Expressions
(keyword_argument name: (_) @skip)
(type (string (string_content) @use.type @of) @same)
(identifier) @use
(attribute object: (_) @of attribute: (_) @name) @member
(member_type (_) @of (identifier) @name) @member
(call function: (identifier) @_super (#any-of? @_super "super")) @super
(call function: [(identifier) @_cast (attribute attribute: (_) @_cast)] arguments: (argument_list . (_) @of) (#any-of? @_cast "cast")) @instance
(call function: (_) @of arguments: (_) @args) @call
(decorator (_) @of) @call
(subscript value: (_) @of subscript: (slice)) @same
(subscript value: (_) @of subscript: (_)+ @arg) @index
(generic_type (identifier) @of (type_parameter) @args) @index
[(type (_) @of) (parenthesized_expression (_) @of) (as_pattern_target (_) @of) (await (_) @of.__await__)] @same
[(union_type) (binary_operator operator: "|") (boolean_operator)] @union
(conditional_expression . (_) @arg (_) (_) @arg) @union
[(pattern_list) (tuple_pattern) (list_pattern) (expression_list) (tuple)] @tuple
[(list . (_)? @arg) (list_comprehension body: (_) @arg) (set_comprehension body: (_) @arg)] @builtin.list
(dictionary) @builtin.dict
[(string) (concatenated_string)] @builtin.str
(none) @nothing
