// An AssemblyScript transform that inlines each function whose doc comment has an `@inline` tag.
// The compiler's own `@inline` decorator is not TypeScript on a function, so linters cannot parse it.

import { Node, NodeKind } from "assemblyscript";
import { Transform } from "assemblyscript/transform";

const TAG_BEFORE = /@inline\s*\*\/\s*$/;

/** Returns how many it marked. */
function markTagged(source, declarations) {
  let marked = 0;
  for (const declaration of declarations) {
    if (declaration.kind === NodeKind.ClassDeclaration) marked += markTagged(source, declaration.members);
    const { range } = declaration;
    const lineStart = source.text.lastIndexOf("\n", range.start);
    if (!declaration.signature || !TAG_BEFORE.test(source.text.slice(Math.max(lineStart - 20, 0), lineStart))) continue;
    declaration.decorators = [Node.createDecorator(Node.createIdentifierExpression("inline", range), null, range)];
    marked++;
  }
  return marked;
}

export class InlineTags extends Transform {
  afterParse(parser) {
    for (const source of parser.sources.filter(({ isLibrary }) => !isLibrary)) {
      const tags = source.text.split("@inline").length - 1;
      if (markTagged(source, source.statements) === tags) continue;
      throw new Error(`${source.normalizedPath}: an @inline tag must end the comment just above a function`);
    }
  }
}
