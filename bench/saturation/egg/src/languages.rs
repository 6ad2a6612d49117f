//! Fixed arities, as an author would write for speed: `SymbolLang` allocates for every node. There
//! are two languages so that workloads with no analysis keep nodes of 12 bytes.

use egg::{Id, Symbol, define_language};
use ordered_float::NotNan;

define_language! {
    pub enum Plain {
        "+" = Add([Id; 2]),
        "-" = Subtract([Id; 2]),
        "*" = Multiply([Id; 2]),
        "/" = Divide([Id; 2]),
        "negate" = Negate(Id),
        "power" = Power([Id; 2]),
        "root" = Root(Id),
        "log" = Log(Id),
        "sin" = Sin(Id),
        "cos" = Cos(Id),
        "derivative" = Derivative([Id; 2]),
        "integral" = Integral([Id; 2]),
        "both" = Both([Id; 2]),
        "either" = Either([Id; 2]),
        "invert" = Invert(Id),
        "product" = Product([Id; 2]),
        "transpose" = Transpose(Id),
        "cons" = Cons([Id; 2]),
        "append" = Append([Id; 2]),
        "reverse" = Reverse(Id),
        "successor" = Successor(Id),
        "plus" = Plus([Id; 2]),
        "times" = Times([Id; 2]),
        "arc" = Arc([Id; 2]),
        "corner" = Corner([Id; 2]),
        "side" = Side([Id; 2]),
        Leaf(Symbol),
    }
}

define_language! {
    pub enum Numeric {
        "+" = Add([Id; 2]),
        "-" = Subtract([Id; 2]),
        "*" = Multiply([Id; 2]),
        "/" = Divide([Id; 2]),
        "power" = Power([Id; 2]),
        "root" = Root(Id),
        "log" = Log(Id),
        "sin" = Sin(Id),
        "cos" = Cos(Id),
        "derivative" = Derivative([Id; 2]),
        "integral" = Integral([Id; 2]),
        "var" = Variable(Id),
        "prime" = Prime(Id),
        "lambda" = Lambda([Id; 2]),
        "fix" = Fix([Id; 2]),
        "let" = Let([Id; 3]),
        "apply" = Apply([Id; 2]),
        "if" = If([Id; 3]),
        "equal" = Equal([Id; 2]),
        "tested" = Tested([Id; 3]),
        "agree" = Agree([Id; 2]),
        "true" = True,
        "false" = False,
        Number(NotNan<f64>),
        Leaf(Symbol),
    }
}
