[(line_comment) (block_comment)] @comment
(package_declaration [(identifier) (scoped_identifier)] @package)
(import_declaration [(identifier) (scoped_identifier)] @module @value (asterisk)) @def.import @is.wildcard
(import_declaration (scoped_identifier) @qualified @value) @def.import

; Declarations
[(class_declaration name: (_) @name) (record_declaration name: (_) @name)] @def.class
[(interface_declaration name: (_) @name) (annotation_type_declaration name: (_) @name)] @def.interface
(enum_declaration name: (_) @name) @def.enum
[(superclass (_) @base) (super_interfaces (type_list (_)+ @base)) (extends_interfaces (type_list (_)+ @base))]
(object_creation_expression type: (_) (class_body) @def.object @is.inferred)
(method_declaration type: (_) @result name: (_) @name) @def.method @is.unbound
(constructor_declaration name: (_) @name) @def.constructor
(lambda_expression) @def.function
[(lambda_expression parameters: (identifier) @def.parameter) (inferred_parameters (identifier)+ @def.parameter)]
(enum_constant name: (_) @name) @def.constant
(type_parameter (type_identifier) @name (type_bound . (_) @type)?) @def.typeparameter
(record_declaration parameters: (formal_parameters (_)+ @is.property))
[(formal_parameter type: (_) @type name: (_) @name) (spread_parameter (variable_declarator name: (_) @name))] @def.parameter
(local_variable_declaration
  type: (type_identifier) @_var (variable_declarator name: (_) @name value: (_) @value) (#any-of? @_var "var")) @def.variable
[(local_variable_declaration type: (_) @type (variable_declarator name: (_) @name)+)
 (field_declaration type: (_) @type (variable_declarator name: (_) @name)+)
 (constant_declaration type: (_) @type (variable_declarator name: (_) @name)+)
 (catch_formal_parameter (catch_type . (_) @type) name: (_) @name) (resource type: (_) @type name: (_) @name)] @def.variable
[(enhanced_for_statement type: (_) @type name: (_) @name @def.variable) (instanceof_expression right: (_) @type name: (_) @name @def.variable)]
[(block) (for_statement) (enhanced_for_statement) (catch_clause)] @scope

; Expressions
(identifier) @use
(type_identifier) @use.type
(method_invocation object: (_)? @of name: (_) @name) @send
(field_access object: (_) @of field: (identifier) @name) @member
(method_reference . (_) @of (identifier) @name) @member.callee
(scoped_type_identifier . (_) @of (type_identifier) @name) @member.type
(generic_type . (_) @of (type_arguments) @args) @index
(object_creation_expression type: (_) @of) @call
(cast_expression type: (_) @of) @instance
(parenthesized_expression (_) @of) @same
(this) @self
(super) @super
