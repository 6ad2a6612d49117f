// Programs that several tests of egglog share.

export const NEGATION = `(datatype E (Var String) (Neg E))
(rewrite (Neg (Neg e)) e)
(let $e (Neg (Neg (Var "x"))))
(run 2)
(extract $e)
`;

/** As trees, (Pair (A) (B)) costs 13 and the other way 21. With sharing, the other way costs 12. */
export const SHARING = `(datatype E (A :cost 6) (B :cost 6) (S :cost 9) (F E) (G E) (Pair E E))
(union (A) (F (S)))
(union (B) (G (S)))
(let $root (Pair (A) (B)))
`;

/** Each round makes one row. */
export const ENDLESS = `(relation n (i64))
(n 0)
(print-size n)
(rule ((n x)) ((n (+ x 1))))
(run-schedule (saturate (run)))
`;

/** Its last command is one query, which looks at 1000^4 rows and then does `action`. */
export const oneQuery = (condition: string, action: string): string => `(relation n (i64))
(relation found (i64 i64 i64 i64))
(n 1)
(rule ((n x) (< x 1000)) ((n (+ x 1))))
(run 1000)
(print-size n)
(rule ((n a) (n b) (n c) (n d) ${condition}) (${action}))
(run 1)
`;
