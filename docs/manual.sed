# A line that is only a link to an example becomes the example.
s|^\[[^]]*\]\(\.\./examples/embedding/([^)]*)\)$|\\include \1|
# Doxygen knows neither the anchors of headings nor files that are not pages.
s|(\]\([^)#]*\.md)#[^)]*\)|\1)|g
s@\[([^]]*)\]\((#|\.\./[a-z]|LICENSE|CITATION)[^)]*\)@\1@g
