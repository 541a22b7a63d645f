// Lists what a user can name in a working copy of podproof. A release's lists and today's are made by the same code.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Command, Option } from 'commander';
import ts from 'typescript';
import { parse } from 'yaml';
import { z } from 'zod';

type Lists = Record<string, string[]>;

const load = (root: string, file: string) => import(pathToFileURL(join(root, file)).href);
const read = (root: string, file: string) => readFileSync(join(root, file), 'utf8');

async function commandsIn(root: string): Promise<Command[]> {
  const program: Command = (await load(root, 'lib/cli/program.ts')).buildProgram();
  return [program, ...program.commands];
}

function usesOf({ long, short, required, argChoices, defaultValue }: Option): string[] {
  const forms = [long, short].filter((name) => name !== undefined).map((name) => (required ? `${name} VALUE` : name));
  const choices = (argChoices ?? []).map((choice) => `${long} ${choice}`);
  return [...forms, ...choices, ...(defaultValue === undefined ? [] : [`${long} defaults to ${defaultValue}`])];
}

export async function commands(root: string): Promise<Lists> {
  const argumentsOf = ({ registeredArguments }: Command) =>
    registeredArguments.flatMap(({ variadic }, index) => [`argument ${index + 1}`, ...(variadic ? ['more arguments'] : [])]);
  return Object.fromEntries(
    (await commandsIn(root)).map((each) => [each.name(), [...argumentsOf(each), ...each.options.flatMap(usesOf)]]),
  );
}

/** What each command refuses to run without. Unlike the other lists, these may only shrink. */
export async function demands(root: string): Promise<Lists> {
  const demandsOf = ({ registeredArguments, options }: Command) => [
    ...registeredArguments.flatMap(({ required }, index) => (required ? [`argument ${index + 1}`] : [])),
    ...options.flatMap(({ mandatory, long }) => (mandatory ? [long!] : [])),
  ];
  return Object.fromEntries((await commandsIn(root)).map((each) => [each.name(), demandsOf(each)]));
}

export async function specs(root: string, file = 'lib/spec/catalogue/catalogue.ts'): Promise<Lists> {
  const catalogue = await (await load(root, file)).loadCatalogue();
  return Object.fromEntries(
    catalogue.map(({ id, tags, checks }) => [
      id,
      [...tags.map((tag) => `tag ${tag}`), ...Object.keys(checks).map((check) => `check ${check}`)],
    ]),
  );
}

/** The checks that every spec gets. */
export async function standingChecks(root: string, file = 'lib/judge/invariants/invariants.ts'): Promise<Lists> {
  return { ids: Object.keys((await load(root, file)).STANDING_CHECKS) };
}

/** The exported values, each with its kind. */
export async function values(root: string): Promise<Lists> {
  return Object.fromEntries(Object.entries(await load(root, 'lib/index.ts')).map(([name, value]) => [name, [typeof value]]));
}

/** The exported types, each with its public members. */
export function types(root: string): Lists {
  const index = join(root, 'lib/index.ts');
  const { options } = ts.convertCompilerOptionsFromJson(JSON.parse(read(root, 'tsconfig.json')).compilerOptions, root);
  const program = ts.createProgram([index], options);
  const checker = program.getTypeChecker();
  const isPublic = ({ valueDeclaration }: ts.Symbol) =>
    !valueDeclaration || !(ts.getCombinedModifierFlags(valueDeclaration) & ts.ModifierFlags.NonPublicAccessibilityModifier);
  return Object.fromEntries(
    checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(index)!)!).flatMap((exported) => {
      const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
      if (!(symbol.flags & ts.SymbolFlags.Type)) return [];
      const type = checker.getDeclaredTypeOfSymbol(symbol);
      const isLiterals = type.isUnion() && type.types.every((each) => each.isLiteral());
      const members = isLiterals
        ? type.types.map((each) => checker.typeToString(each))
        : checker
            .getPropertiesOfType(type)
            .filter(isPublic)
            .map(({ name }) => name);
      return [[exported.name, members]];
    }),
  );
}

function fieldsOf(schema: any, path = ''): string[] {
  if (typeof schema !== 'object') return [];
  const choices = schema.enum ?? ('const' in schema ? [schema.const] : []);
  return [
    ...[schema.type ?? []].flat().map((type) => `${path || '.'}: ${type}`),
    ...choices.map((choice) => `${path} = ${choice}`),
    ...(schema.anyOf ?? []).flatMap((each) => fieldsOf(each, path)),
    ...fieldsOf(schema.items, `${path}[]`),
    ...fieldsOf(schema.additionalProperties, `${path}.*`),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, each]) => fieldsOf(each, `${path}.${name}`)),
  ];
}

/** Reading a saved run cannot show that a field was dropped from the schema, which lets unknown fields through. */
export async function fields(root: string): Promise<Lists> {
  return {
    results: fieldsOf(z.toJSONSchema((await load(root, 'lib/judge/results.ts')).runSchema, { io: 'input' })),
    profile: fieldsOf(JSON.parse(read(root, 'clusters/profile.schema.json'))),
  };
}

export function packaging(root: string): Lists {
  const { bin, exports } = JSON.parse(read(root, 'package.json'));
  const { inputs, outputs } = parse(read(root, 'action.yml'));
  return {
    programs: Object.keys(bin),
    entryPoints: Object.keys(exports),
    profiles: readdirSync(join(root, 'clusters/agents')).filter((name) => name.endsWith('.yaml')),
    actionInputs: Object.keys(inputs),
    actionOutputs: Object.keys(outputs),
  };
}
