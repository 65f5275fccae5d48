// Prints as JSON each function, method and type that the sources in a folder declare, with the lines that use it.
import ts = require("typescript");

interface Place {
  path: string;
  line: number;
}

interface Truth extends Place {
  kind: string;
  uses: Place[];
}

const root = ts.sys.resolvePath(ts.sys.args[0]);
const files = ts.sys.readDirectory(root, [".ts"]);
const program = ts.createProgram(files, {
  strict: true,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
});
const checker = program.getTypeChecker();
const truths = new Map<ts.Node, Truth>(); // by a symbol's first declaration

function place(node: ts.Node): Place {
  const file = node.getSourceFile();
  return { path: file.fileName.slice(root.length + 1), line: file.getLineAndCharacterOfPosition(node.getStart()).line + 1 };
}

function kindOf(node: ts.Node): string | undefined {
  if (ts.isFunctionDeclaration(node) || (ts.isVariableDeclaration(node) && node.initializer && ts.isFunctionLike(node.initializer))) {
    return "function";
  }
  if ((ts.isMethodDeclaration(node) && ts.isClassLike(node.parent)) || (ts.isMethodSignature(node) && ts.isInterfaceDeclaration(node.parent))) {
    return "method";
  }
  if (ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node)) {
    return "type";
  }
  return undefined;
}

function symbolsAt(name: ts.Identifier): readonly ts.Symbol[] {
  const parent = name.parent;
  let symbol = checker.getSymbolAtLocation(name);
  if (ts.isShorthandPropertyAssignment(parent)) {
    symbol = checker.getShorthandAssignmentValueSymbol(parent);
  } else if (ts.isBindingElement(parent) && ts.isObjectBindingPattern(parent.parent) && !parent.propertyName && parent.name === name) {
    symbol = checker.getTypeAtLocation(parent.parent).getProperty(name.text);
  } else if (ts.isPropertyAssignment(parent) && parent.name === name) {
    symbol = checker.getContextualType(parent.parent)?.getNonNullableType().getProperty(name.text);
  }
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) {
    symbol = checker.getAliasedSymbol(symbol);
  }
  return symbol ? checker.getRootSymbols(symbol) : [];
}

function visit(node: ts.Node): void {
  for (const symbol of ts.isIdentifier(node) ? symbolsAt(node) : []) {
    const declarations = symbol.declarations ?? [];
    const first = declarations[0];
    const kind = first && kindOf(first);
    const name = first && ts.getNameOfDeclaration(first);
    // One name that is both a type and a value has no single answer.
    if (!kind || !name || !files.includes(first.getSourceFile().fileName) || declarations.some((d) => kindOf(d) !== kind)) {
      continue;
    }
    const truth = truths.get(first) ?? { ...place(name), kind, uses: [] };
    truths.set(first, truth);
    if (!declarations.some((d) => ts.getNameOfDeclaration(d) === node)) {
      truth.uses.push(place(node));
    }
  }
  ts.forEachChild(node, visit);
}

files.forEach((file) => visit(program.getSourceFile(file)!));
ts.sys.write(JSON.stringify([...truths.values()]));
