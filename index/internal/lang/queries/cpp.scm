(namespace_definition name: (namespace_identifier) @name) @def.module
(using_declaration "namespace" (_) @value) @def.import @is.wildcard
(using_declaration (qualified_identifier name: (identifier) @name) @value) @def.import
(alias_declaration name: (_) @name type: (_) @type) @def.alias
(class_specifier name: (_) @name body: (_)) @def.class
(base_class_clause [(type_identifier) (template_type) (qualified_identifier)]+ @base)
(type_parameter_declaration (type_identifier) @skip)
(lambda_expression) @def.function
(field_declaration_list (function_definition !type declarator: (function_declarator declarator: (identifier)))+ @is.constructor)
(field_declaration_list (declaration !type declarator: (function_declarator declarator: (identifier)))+ @is.constructor)
(field_declaration type: (_) @result declarator: [
  (function_declarator declarator: [(field_identifier) (operator_name)])
  (pointer_declarator declarator: (function_declarator)) (reference_declarator (function_declarator))] @name) @def.function @is.prototype
(declaration type: (placeholder_type_specifier) declarator: (init_declarator declarator: (_) @name value: (_) @value)) @def.variable
(optional_parameter_declaration type: (_) @type declarator: (_)? @name) @def.parameter
(for_range_loop type: (_) @type declarator: (_) @name @def.variable) @scope
(reference_declarator (_) @of) @same
[(destructor_name) (operator_name)] @skip

(namespace_identifier) @use.type
(qualified_identifier name: (template_type name: (_) @_pointer (#any-of? @_pointer "unique_ptr" "shared_ptr")) @of) @same
(qualified_identifier scope: (_) @prefix name: (qualified_identifier) @from @of) @same
(qualified_identifier scope: (_) @of name: [(template_function name: (_) @name) (template_type name: (_) @name) (_) @name]) @member
(template_type name: (type_identifier) @_pointer arguments: (template_argument_list . (_) @of) (#any-of? @_pointer "unique_ptr" "shared_ptr")) @same
[(template_type name: (_) @of) (template_function name: (_) @of)] @same
(new_expression type: (_) @of) @call
(this) @self
