-- Strings, tables, mathematics, UTF-8, files and binary chunks.
print(("%5d|%-8s|%.3f|%q|%x|%a|%g"):format(42, "left", math.pi, "a\n\0b", 255, 0.1, 1e100))
print(("hello world"):gsub("(%w+) (%w+)", "%2 %1"), ("f(a(b)c)"):match("%b()"), ("THE (quick)"):find("%f[%l]%a+"))
for key, value in ("a=1, bc=23"):gmatch("(%a+)=(%d+)") do print(key:upper():reverse(), tonumber(value, 8)) end
local packed = string.pack("<i3>I8dzs2", -2, 1 << 40, 2.5, "zero", "counted")
print(#packed, string.unpack("<i3>I8dzs2", packed))
print(tonumber("0x1p4"), tonumber(" 12 "), tonumber("1e"), ("ab"):rep(3, "-"), ("abc"):byte(-2, -1))
math.randomseed(7)
local t = {}
for i = 1, 3000 do t[i] = math.random(1000) end
table.sort(t, function(a, b) return a > b end)
table.insert(t, 2, -1); table.remove(t, 5); table.move(t, 1, 4, 3)
print(table.concat(t, ",", 1, 8), #t, table.unpack(t, 2998))
local hash, sum = {}, 0
for i = 1, 5000 do hash[i * 7.5], hash["k" .. i] = i, i end
for i = 1, 5000, 2 do hash["k" .. i] = nil end
for _, v in pairs(hash) do sum = sum + v end
print(sum, math.floor(-2.5), math.fmod(-7, 3), math.sqrt(2), math.log(8, 2), math.ult(1, -1), math.modf(3.25))
print(utf8.char(233, 8364, 128512), utf8.len("h\u{e9}llo"), utf8.codepoint("\u{20ac}"), utf8.offset("\u{e9}x", 2))
local file = io.tmpfile()
file:write("first\n", 12.5, " 0x10\nrest"); file:seek("set")
print(file:read("l", "n", "n", "a")); file:close()
print(os.date("!%Y-%m-%d %H:%M", 86400 * 365), load(string.dump(function(a) return a * 2, "text", 1.5 end))(21))
