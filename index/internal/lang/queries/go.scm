(comment) @comment
(package_clause (package_identifier) @package)

(import_spec name: (dot) path: (_) @module @value) @def.import @is.wildcard
(import_spec name: (_)? @name path: (_) @module @value) @def.import

; Declarations
(function_declaration name: (_) @name) @def.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name) @def.method
(method_declaration receiver: (parameter_list (parameter_declaration name: (_)? @name type: (_) @type) @def.variable))
(method_declaration receiver: (parameter_list (parameter_declaration type: [
  (generic_type type_arguments: (type_arguments (type_elem)+ @name) @def.typeparameter)
  (pointer_type (generic_type type_arguments: (type_arguments (type_elem)+ @name) @def.typeparameter))])))
(method_elem name: (_) @name) @def.method
[(func_literal) (function_type)] @def.function
[(function_declaration result: (_) @result) (method_declaration result: (_) @result) (method_elem result: (_) @result)
 (func_literal result: (_) @result) (function_type result: (_) @result)]
result: (parameter_list (_)* @is.result) @tuple
(parameter_declaration name: (_)* @name type: (_) @type) @def.parameter
(variadic_parameter_declaration name: (_)? @name type: (_) @type.slice) @def.parameter
(type_parameter_declaration name: (_)+ @name type: (_) @type) @def.typeparameter

(type_spec name: (_) @name type: (struct_type) @skip) @def.struct
(type_spec name: (_) @name type: (interface_type) @skip) @def.interface
(type_spec name: (_) @name) @def.type
(type_spec type: (_) @base)
(type_alias name: (_) @name type: (_) @type) @def.alias
[(struct_type) (interface_type)] @def.object
(interface_type (type_elem . (_) .)+ @base)
(field_declaration name: (_)+ @name type: (_) @type) @def.field
(field_declaration !name type: [
  (type_identifier) @name
  (qualified_type name: (_) @name)
  (generic_type type: [(type_identifier) @name (qualified_type name: (_) @name)])] @type @base) @def.field @is.use

(const_spec name: (identifier)+ @name type: (_)? @type value: (expression_list (_)+ @value)?) @def.constant
(const_spec !value) @is.repeat
(var_spec name: (identifier)+ @name type: (_)? @type value: (expression_list (_)+ @value)?) @def.variable
(short_var_declaration left: (expression_list (_)+ @name) right: (expression_list (_)+ @value)) @def.variable @is.once
(receive_statement left: (expression_list (_)+ @name) ":=" right: (_) @value) @def.variable
(range_clause left: (expression_list . (_) @name . (_)? @name) ":=" right: (_) @value.__key__ @value.__getitem__) @def.variable
(type_switch_statement alias: (expression_list (_) @name) @def.variable value: (_) @value) @expect-member
(type_case type: (_)+ @type) @narrow

[(block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
 (expression_case) (default_case) (communication_case)] @scope

; Expressions
(composite_literal type: (_) @of body: (_) @expect) @instance
(keyed_element . (literal_element (identifier) @key))
[(literal_value) (keyed_element)] @expect-same
(literal_element) @expect-element
(identifier) @use
[(type_identifier) (package_identifier)] @use.type
(selector_expression operand: (_) @of field: (_) @name) @member
(qualified_type package: (_) @of name: (_) @name) @member.type
(call_expression function: (_) @of arguments: (_) @args) @call
(type_conversion_expression type: (generic_type) @of operand: (_) @arg) @call ; as f[T](x) is read
(index_expression operand: (_) @of index: (_) @arg) @index
(generic_type type: (_) @of type_arguments: (_) @args) @index
(unary_expression operator: "<-" operand: (_) @of.__getitem__) @same
(binary_expression left: (_) @arg operator: ["+" "-" "*" "/" "%" "|" "&" "^" "&^"] right: (_) @arg) @intersection
[(unary_expression operand: (_) @of) (slice_expression operand: (_) @of) (parenthesized_expression (_) @of)
 (pointer_type (_) @of) (parenthesized_type (_) @of) (type_elem . (_) @of .) (type_constraint . (_) @of .)] @same
[(type_assertion_expression type: (_) @of) (type_conversion_expression type: (_) @of)] @instance
[(slice_type element: (_) @arg) (array_type element: (_) @arg) (implicit_length_array_type element: (_) @arg)] @builtin.slice
(map_type key: (_) @arg value: (_) @arg) @builtin.mapping
(channel_type value: (_) @arg) @builtin.channel
