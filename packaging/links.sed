# Fits the links of a page under docs/ to an installation, which has share/ elsewhere and no source code.
s#\]\(\.\./share/#](../../../gimlet/#g
s#\[([^]]*)\]\(\.\./(src|export|tests|bench|packaging)/[^)]*\)#\1#g
