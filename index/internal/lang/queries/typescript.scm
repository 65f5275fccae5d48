(import_require_clause (identifier) @name source: (_) @module @value) @def.import @is.default
(import_alias . (identifier) @name (_) @value) @def.import

; Declarations
(abstract_class_declaration name: (_) @name) @def.class
(interface_declaration name: (_) @name) @def.interface
(enum_declaration name: (_) @name) @def.enum
(enum_body name: (_)+ @def.constant)
(enum_assignment name: (_) @name) @def.constant
[(internal_module name: (identifier) @name) (module name: (_) @name)] @def.module
(type_alias_declaration name: (_) @name value: (_) @type) @def.alias
(type_parameter name: (_) @name constraint: (constraint (_) @type)?) @def.typeparameter
[(mapped_type_clause name: (_) @name) (infer_type . (_) @name)] @def.typeparameter
(extends_clause value: (_) @of type_arguments: (_) @args) @index @base
(extends_clause value: (_) @base !type_arguments)
[(implements_clause (_)+ @base) (extends_type_clause (_)+ @base)]
(object_type) @def.object

(function_signature name: (_) @name) @def.function
[(method_signature name: (_) @name) (abstract_method_signature name: (_) @name)] @def.method
(method_signature "get") @is.getter
[(function_type) (constructor_type) (call_signature) (construct_signature)] @def.function
[(function_type return_type: (_) @result) (constructor_type type: (_) @result) (construct_signature type: (_) @result)]
[(object_type [(call_signature) (construct_signature)]+ @base) (interface_body [(call_signature) (construct_signature)]+ @base)]
return_type: (type_annotation) @result
(index_signature name: (_) @skip type: (_) @arg @arg) @builtin.Record @base

(public_field_definition name: (_) @name type: (_)? @type value: [(arrow_function) (function_expression !name)] @skip) @def.function
(public_field_definition name: (_) @name type: (_)? @type value: (_)? @value) @def.field
(property_signature name: (_) @name type: (_)? @type) @def.field
(required_parameter pattern: (this)) @skip
[(required_parameter [(accessibility_modifier) "readonly"])
 (optional_parameter [(accessibility_modifier) "readonly"])] @is.property
[(required_parameter pattern: (_) @name type: (_)? @type value: (_)? @value)
 (optional_parameter pattern: (_) @name type: (_)? @type)] @def.parameter
(variable_declarator name: (identifier) @name type: (_) @type value: (arrow_function) @skip) @def.function
(variable_declarator name: (_) @name type: (_) @type) @def.variable @is.hoisted
[(variable_declarator type: (_) @of value: (_) @expect) (public_field_definition type: (_) @of value: (_) @expect)
 (as_expression . (_) @expect . (_) @of) (satisfies_expression . (_) @expect . (_) @of)]

; Types and expressions
(type_identifier) @use.type
(nested_type_identifier module: (_) @of name: (_) @name) @member.type
(nested_identifier . (_) @of . (_) @name) @member
(generic_type name: (_) @of type_arguments: (_) @args) @index
(instantiation_expression . (_) @of type_arguments: (_) @args) @index
(new_expression constructor: (_) @of type_arguments: (_) @type arguments: (_)? @args) @call
(call_expression function: (_) @of type_arguments: (_) @type arguments: (_) @args) @call
[(type_annotation (_) @of) (parenthesized_type (_) @of) (readonly_type (_) @of) (literal_type (_) @of) (type_query (_) @of)
 (non_null_expression (_) @of) (satisfies_expression . (_) @of)] @same
(as_expression . (_) . (_) @of) @instance
(as_expression . (_) @of) @same
(array_type (_) @arg) @builtin.Array
(tuple_type) @tuple
(union_type) @union
(intersection_type) @intersection
(this_type) @self
(predefined_type "string") @builtin.String
(predefined_type ["void" "never" "boolean" "number"]) @nothing
