-- Arithmetic, closures, metatables, coroutines, errors and the collector.
print(7 // 2, -7 // 2, 7 % -3, 7.5 // 2, 2 ^ 10, 1 / 0, 5 & 3, 5 | 3, 5 ~ 3, ~5, 1 << 63, -1 >> 1, "10" + 5)
print(math.maxinteger + 1, math.mininteger // -1, 1e15, 2 ^ 53 == 2 ^ 53 + 1, 1 < 1.5, math.tointeger(3.0))
local function counter() local n = 0; return function(...) n = n + select("#", ...); return n, ... end end
local c = counter(); c(1, 2); print(c("a", nil))
local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end
print(fib(22))
for i = 10, 1, -4 do io.write(i, " ") end
for x = 0.5, 1.6, 0.5 do if x == 1 then goto skip end io.write(x, " ") ::skip:: end
local V = {}
V.__index = function(_, k) return k .. "?" end
V.__add = function(a, b) return setmetatable({x = a.x + b.x}, V) end
V.__lt = function(a, b) return a.x < b.x end
V.__len = function(a) return a.x end
V.__concat = function() return "joined" end
V.__call = function(a, n) return a.x * n end
V.__close = function(a) print("closing", a.x) end
do local v <close> = setmetatable({x = 2}, V); print(#(v + v), v < v + v, v.y, v .. 1, v(21)) end
local co = coroutine.wrap(function(a) while true do a = a + coroutine.yield(a, pcall(error, {})) end end)
print((co(1)), (co(2)), (co(3)))
print(pcall(function() local t; return t.field end))
print(pcall(function() return 1 // 0 end))
print(select(2, load("x = = 1")), select(2, pcall(string.rep)))
print(xpcall(function() local function f() return 1 + f() end f() end, function(m) return m:match("overflow") end))
for _, mode in ipairs{"incremental", "generational"} do
  collectgarbage(mode)
  local weak, kept, finalised = setmetatable({}, {__mode = "v"}), {}, 0
  for i = 1, 20000 do
    weak[i] = setmetatable({tostring(i)}, {__gc = function() finalised = finalised + 1 end})
    if i % 100 == 0 then kept[#kept + 1] = weak[i] end
  end
  collectgarbage(); collectgarbage()
  local left = 0
  for _ in pairs(weak) do left = left + 1 end
  print(left, finalised)
end
local lines = 0
debug.sethook(function() lines = lines + 1 end, "l"); fib(5); debug.sethook()
print(lines, debug.getinfo(fib).linedefined, debug.getlocal(fib, 1))
