// Prints the seconds from before the import to the first optimized term.
const start = performance.now();
const { defineDomain, optimize, rewrite } = await import('eggwright');
const imported = performance.now();
const domain = defineDomain({
  otherComponents: { cost: () => 1 },
  rules: [
    rewrite('commute', '(* ?a ?b)', '(* ?b ?a)'),
    rewrite('add-zero', '(+ ?a 0)', '?a'),
    rewrite('multiply-one', '(* ?a 1)', '?a'),
  ],
});
const { implementation } = await optimize(domain, '(+ (* 1 x) 0)');
const seconds = (performance.now() - start) / 1000;
if (implementation.component !== 'x') throw new Error('the term was not simplified');
console.log(JSON.stringify({ seconds, importSeconds: (imported - start) / 1000 }));
