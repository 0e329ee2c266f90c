// Plain shapes, which have only a colour.

precision highp float;

in vec4 tint;

out vec4 pixel;

void main() { pixel = tint; }
