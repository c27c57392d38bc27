# Comments hold formulas such as <a|V|b>, which are not HTML.
/^ *\/\/\//s/[<>]/\\&/g
