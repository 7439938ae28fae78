"""The viewer's GLSL.

Eye space has x to the right, y down and z ahead, so that pictures are read back top row first. Each solid is
one flat quad in which a ray is cast at a tapered capsule: edges come out smooth at any zoom with no
multisampling, which software OpenGL could not afford.
"""

_COMMON = """#version 330 core
uniform vec3 lens;  // half the width, half the height and the focal length, in pixels
uniform mat4 eye_from_world;
"""

_INSTANCE = """
layout(location = 0) in vec4 start;  // centre and radius
layout(location = 1) in vec4 end;
layout(location = 2) in vec4 thin;   // the direction in which it is flattened, and whether it is striped
layout(location = 3) in vec4 colour;
vec2 corner() { return vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0; }
vec2 around(vec2 a, vec2 b, float reach) {
    vec2 along = distance(a, b) > 1e-4 ? normalize(b - a) : vec2(1.0, 0.0);
    vec2 side = corner();
    return (side.x < 0.0 ? a : b) + reach * (side.x * along + side.y * vec2(-along.y, along.x));
}
"""

SOLID_VERTEX = f"""{_COMMON}{_INSTANCE}
flat out vec4 origin, axis, squash, tint;
void main() {{
    vec3 a = (eye_from_world * vec4(start.xyz, 1.0)).xyz, b = (eye_from_world * vec4(end.xyz, 1.0)).xyz;
    vec3 n = mat3(eye_from_world) * thin.xyz;
    // Stretching space along n makes the cross-section round.
    origin = vec4(a + n * dot(n, a), start.w);
    axis = vec4(b - a + n * dot(n, b - a), end.w - start.w);
    squash = vec4(n, thin.w);
    tint = colour;
    float reach = max(start.w * length(a) / (a.z * a.z), end.w * length(b) / (b.z * b.z));
    vec2 place = around(lens.z * a.xy / a.z, lens.z * b.xy / b.z, 1.06 * lens.z * reach + 1.5);
    bool ahead = min(a.z - start.w, b.z - end.w) > 0.02 * max(a.z, b.z);
    gl_Position = ahead ? vec4(place / lens.xy, 0.0, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
}}
"""

SOLID_FRAGMENT = f"""{_COMMON}
uniform float distance_away;
flat in vec4 origin, axis, squash, tint;
out vec4 result;
void main() {{
    vec3 ray = vec3((gl_FragCoord.xy - lens.xy) / lens.z, 1.0);
    vec3 d = ray + squash.xyz * dot(squash.xyz, ray);
    float shrink = inversesqrt(dot(d, d));
    d *= shrink;
    // The capsule is a row of balls. Ball t is met where A t^2 + 2 B t + C is not negative.
    float z = dot(origin.xyz, d), w = dot(axis.xyz, d);
    vec3 p = origin.xyz - z * d, e = axis.xyz - w * d;
    float A = axis.w * axis.w - dot(e, e), B = origin.w * axis.w - dot(p, e);
    float C = origin.w * origin.w - dot(p, p);
    A = abs(A) < 1e-12 ? -1e-12 : A;
    float larger_end = step(0.0, axis.w);
    float widest = A < 0.0 ? clamp(-B / A, 0.0, 1.0) : larger_end;
    float inside = (origin.w + widest * axis.w - length(p + widest * e)) * lens.z / z;
    if (inside < -0.5) discard;
    float t = (w * sqrt(max(B * B - A * C, 0.0) / max(w * w - A, 1e-12)) - B) / A;
    t = A > 0.0 && w * axis.w <= 0.0 ? larger_end : clamp(t, 0.0, 1.0);
    vec3 aside = p + t * e;
    float radius = origin.w + t * axis.w;
    float bulge = sqrt(max(radius * radius - dot(aside, aside), 0.0));
    vec3 normal = -aside - bulge * d;
    normal = normalize(normal + squash.xyz * dot(squash.xyz, normal));

    float cover = min(inside + 0.5, 1.0);
    // A soft edge lies a little further back, or it would cut a seam into the solid that it joins.
    float depth = (z + t * w - bulge) * shrink + (cover < 1.0 ? 1.5 * radius : 0.0);
    gl_FragDepth = depth / (depth + distance_away);

    float key = max(dot(normal, vec3(-0.45, -0.60, -0.66)) * 0.8 + 0.2, 0.0);
    float rim = 1.0 - abs(normal.z);
    float gloss = max(dot(normal, vec3(-0.247, -0.329, -0.911)), 0.0);
    gloss *= gloss; gloss *= gloss; gloss *= gloss; gloss *= gloss;
    float stripe = squash.w * step(0.5, fract((gl_FragCoord.x + gl_FragCoord.y) * 110.0 / lens.z));
    // Pale stripes would not show on the lighter, left side.
    float stripe_grey = tint.r + tint.g + tint.b > 1.9 ? 0.25 : 0.86;
    vec3 paint = mix(tint.rgb, vec3(stripe_grey), 0.75 * stripe);
    vec3 lit = paint * (0.40 + 0.66 * key + 0.22 * rim * rim * max(normal.x, 0.0)) + 0.13 * gloss;
    // What is see-through keeps a firm outline.
    result = vec4(lit, cover * mix(tint.a, min(2.2 * tint.a, 1.0), rim * rim));
}}
"""

_FLOOR = """
uniform vec3 sky, ground;
uniform vec3 pool;  // the middle of the lit floor, and 1 / its radius
float light_at(vec2 place) {
    vec2 away = (place - pool.xy) * pool.z;
    float light = max(1.0 - dot(away, away), 0.0);
    return light * light;
}
vec4 on_floor(vec2 place) {
    vec3 seen = (eye_from_world * vec4(place, 0.0, 1.0)).xyz;
    return vec4(lens.z * seen.xy / lens.xy, seen.z - 0.02, seen.z);
}
"""

POOL_VERTEX = f"""{_COMMON}{_INSTANCE}{_FLOOR}
out vec2 place;
void main() {{
    place = pool.xy + corner() / pool.z;
    gl_Position = on_floor(place);
}}
"""

POOL_FRAGMENT = f"""{_COMMON}{_FLOOR}
in vec2 place;
out vec4 result;
void main() {{
    // A little noise hides the steps of so gentle a gradient.
    float noise = fract(52.98 * fract(dot(gl_FragCoord.xy, vec2(0.06711, 0.005837)))) - 0.5;
    result = vec4(mix(sky, ground, light_at(place)) + 0.98 * noise / 255.0, 1.0);
}}
"""

SHADOW_VERTEX = f"""{_COMMON}{_INSTANCE}{_FLOOR}
flat out vec4 ends, sizes;
out vec2 place;
void main() {{
    const vec2 slant = vec2(0.22, 0.30);
    vec2 heights = max(vec2(start.z, end.z), 0.0);
    ends = vec4(start.xy + slant * heights.x, end.xy + slant * heights.y);
    sizes = vec4(start.w, end.w, 0.025 + 0.05 * heights);
    place = around(ends.xy, ends.zw, max(sizes.x + sizes.z, sizes.y + sizes.w));
    gl_Position = on_floor(place);
}}
"""

SHADOW_FRAGMENT = f"""{_COMMON}{_FLOOR}
uniform float darkness;
flat in vec4 ends, sizes;
in vec2 place;
out vec4 result;
void main() {{
    vec2 along = ends.zw - ends.xy, from = place - ends.xy;
    float t = clamp(dot(from, along) / max(dot(along, along), 1e-9), 0.0, 1.0);
    float blur = mix(sizes.z, sizes.w, t);
    float outside = length(from - t * along) - mix(sizes.x, sizes.y, t);
    float shade = darkness * (1.0 - smoothstep(-blur, blur, outside)) / (0.9 + 4.0 * blur);
    result = vec4(mix(sky, ground, light_at(place)) * (1.0 - shade) + 0.5 / 255.0, 1.0);
}}
"""

GRID_VERTEX = f"""{_COMMON}{_INSTANCE}{_FLOOR}
uniform vec2 squares;  // their side, and half a line's width in pixels
out vec2 place;
noperspective out float aside;
void main() {{
    // Lines take turns along x and y, and spread out from the middle of the pool.
    int count = gl_InstanceID / 2;
    float steps = float((count + 1) / 2 * (count % 2 * 2 - 1));
    vec2 along = gl_InstanceID % 2 == 0 ? vec2(1.0, 0.0) : vec2(0.0, 1.0), across = along.yx;
    float middle = dot(pool.xy, across);
    float offset = (round(middle / squares.x) + steps) * squares.x - middle;
    vec2 centre = pool.xy + offset * across;
    vec2 reach = along * sqrt(max(1.0 / (pool.z * pool.z) - offset * offset, 1e-4));
    vec2 ends[2] = vec2[](centre - reach, centre + reach);
    float depths[2] = float[](on_floor(ends[0]).w, on_floor(ends[1]).w);
    for (int near = 0; near < 2; near++) {{
        float cut = (0.1 - depths[near]) / (depths[1 - near] - depths[near]);
        if (depths[near] < 0.1 && depths[1 - near] > 0.1) ends[near] = mix(ends[near], ends[1 - near], cut);
    }}
    vec4 a = on_floor(ends[0]), b = on_floor(ends[1]);
    vec2 way = normalize((b.xy / b.w - a.xy / a.w) * lens.xy + 1e-6);
    place = ends[gl_VertexID & 1];
    aside = corner().y;
    gl_Position = on_floor(place);
    gl_Position.xy += aside * squares.y * vec2(-way.y, way.x) / lens.xy * gl_Position.w;
}}
"""

GRID_FRAGMENT = f"""{_COMMON}{_FLOOR}
uniform vec4 rule;
in vec2 place;
noperspective in float aside;
out vec4 result;
void main() {{
    result = vec4(rule.rgb, rule.a * light_at(place) * (1.0 - abs(aside)));
}}
"""
