// Letters, and whatever else comes from a picture.

precision highp float;

uniform sampler2D image;

in vec2 texture_at;
in vec4 tint;

out vec4 pixel;

void main() { pixel = tint * texture(image, texture_at); }
