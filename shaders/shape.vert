// Places a vertex of a Mesh. The program puts the #version line of OpenGL 3.3 or WebGL 2 before each of these files.

layout(location = 0) in vec2 position;  // in pixels, from the top left
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;

uniform vec2 screen;  // in pixels

out vec2 texture_at;
out vec4 tint;

void main() {
  texture_at = uv;
  tint = color;
  gl_Position = vec4(position / screen * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
}
