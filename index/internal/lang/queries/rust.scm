[(line_comment) (block_comment)] @comment

(mod_item name: (_) @name @value @module !body) @def.import
(mod_item name: (identifier) @name (#any-of? @name "tests" "test")) @is.test
(mod_item name: (_) @name) @def.module
(use_declaration argument: [(identifier) @name (scoped_identifier name: (_) @name)] @value) @def.import @is.hoisted
(scoped_use_list path: (_) @prefix list: (_) @from)
(scoped_use_list path: [(identifier) @name (scoped_identifier name: (_) @name)] @value list: (use_list (self))) @def.import @is.hoisted.use
(use_list [(identifier) @name (scoped_identifier name: (_) @name)]+ @value) @def.import @is.hoisted
(use_as_clause path: (_) @value alias: (_) @name) @def.import @is.hoisted
(use_wildcard (_) @value) @def.import @is.wildcard
[(crate) (super)] @module
[(scoped_identifier path: (self) @module) (scoped_type_identifier path: (self) @module) (scoped_use_list path: (self) @module)]

; Declarations
[(function_item name: (_) @name) (function_signature_item name: (_) @name)] @def.function
[(function_item return_type: (_) @result) (function_signature_item return_type: (_) @result)]
(closure_expression) @def.function
(macro_definition name: (_) @name) @def.macro
[(struct_item name: (_) @name) (union_item name: (_) @name)] @def.struct
(enum_item name: (_) @name) @def.enum
(trait_item name: (_) @name) @def.interface
(trait_item bounds: (trait_bounds (_)+ @base))
(impl_item type: (_) @owner) @def.extension
(impl_item trait: (_) @base)
[(type_item name: (_) @name type: (_) @type) (associated_type name: (_) @name)] @def.alias
[(const_item name: (_) @name type: (_) @type) (static_item name: (_) @name type: (_) @type) (enum_variant name: (_) @name)] @def.constant
(field_declaration name: (_) @name type: (_) @type) @def.field
(type_parameters (type_identifier)+ @def.typeparameter)
(constrained_type_parameter left: (_) @name bounds: (trait_bounds . (_) @type)) @def.typeparameter
(parameter pattern: (_) @name type: (_) @type) @def.parameter
(closure_parameters (identifier)+ @def.parameter)
(let_declaration pattern: (_) @name type: (_)? @type value: (_)? @value) @def.variable
[(for_expression pattern: (_) @name @def.variable) (match_arm pattern: (match_pattern . (tuple_struct_pattern) @name) @def.variable)]
(let_condition pattern: (_) @name) @def.variable
(tuple_struct_pattern type: (_) @is.use) @tuple
(tuple_pattern) @tuple
[(block) (match_arm) (for_expression) (if_expression) (while_expression)] @scope

; Expressions
(type_identifier (#any-of? @_ "Self")) @self
(identifier (#any-of? @_ "Self")) @self
(self) @self
(identifier) @use
(type_identifier) @use.type
(scoped_identifier path: (_) @of name: (_) @name) @member
(scoped_type_identifier path: (_) @of name: (_) @name) @member.type
(field_expression value: (_) @of field: (_) @name) @member
(call_expression function: (_) @of) @call
(macro_invocation macro: (_) @of) @call
(token_tree (identifier)+ @chained)
(generic_type type: (type_identifier) @_pointer type_arguments: (type_arguments . (_) @of) (#any-of? @_pointer "Box" "Rc" "Arc")) @same
(generic_type type: (_) @of type_arguments: (_) @args) @index
(struct_expression name: (_) @of) @instance
[(reference_type type: (_) @of) (reference_expression value: (_) @of) (parenthesized_expression (_) @of) (generic_function function: (_) @of)
 (dynamic_type trait: (_) @of) (abstract_type trait: (_) @of) (mut_pattern (identifier) @of) (reference_pattern (_) @of)] @same
