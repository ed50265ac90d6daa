/* Vectors, maps, arenas and interned names. */
#include "base/names.h"
#include "fixtures.h"

enum { MANY = 20000 };

TEST(vector_keeps_its_items_as_it_grows)
{
    id_vec ids = {0};
    for (uint32_t i = 0; i < MANY; i++)
        vec_push(&ids, i * 3);
    uint32_t seen = 0;
    VEC_EACH (id, &ids)
        assert_int_equal(*id, 3 * seen++);
    assert_int_equal(seen, MANY);
    assert_int_equal(vec_pop(&ids), 3 * (MANY - 1));
    assert_int_equal(vec_last(&ids), 3 * (MANY - 2));
    vec_free(&ids);
    assert_int_equal(ids.count, 0);
}

TEST(vector_can_push_one_of_its_own_items)
{
    id_vec ids = {0};
    vec_push(&ids, 7);
    for (uint32_t i = 0; i < MANY; i++)
        vec_push(&ids, ids.items[i]);
    assert_int_equal(vec_last(&ids), 7);
    vec_free(&ids);
}

TEST(ids_act_as_a_set)
{
    id_vec ids = {0};
    ids_sort_unique(&ids);
    assert_true(ids_add(&ids, NO_ID - 1));
    assert_true(ids_add(&ids, 0));
    assert_false(ids_add(&ids, 0));
    vec_push(&ids, 5);
    vec_push(&ids, NO_ID - 1);
    ids_sort_unique(&ids);
    const uint32_t expected[] = {0, 5, NO_ID - 1};
    assert_int_equal(ids.count, 3);
    assert_memory_equal(ids.items, expected, sizeof expected);
    assert_false(ids_contain(&ids, 4));
    vec_free(&ids);
}

TEST(map_tells_the_halves_of_a_key_apart)
{
    struct map map = {0};
    assert_int_equal(map_get(&map, 0), NO_ID);
    for (uint32_t i = 1; i < MANY; i++) {
        map_set(&map, map_pair(i, 0), i);
        map_set(&map, map_pair(0, i), MANY + i);
    }
    for (uint32_t i = 1; i < MANY; i++) {
        assert_int_equal(map_get(&map, map_pair(i, 0)), i);
        assert_int_equal(map_get(&map, map_pair(0, i)), MANY + i);
        assert_int_equal(map_get(&map, map_pair(i, i)), NO_ID);
    }
    map_free(&map);
}

TEST(map_takes_the_extreme_keys_and_replaces_values)
{
    struct map map = {0};
    assert_true(map_add(&map, 0));
    assert_true(map_add(&map, UINT64_MAX));
    map_set(&map, UINT64_MAX, 9);
    assert_false(map_add(&map, UINT64_MAX));
    assert_int_equal(map_get(&map, UINT64_MAX), 9);
    assert_int_equal(map.count, 2);
    map_free(&map);
}

TEST(multimap_visits_values_added_during_the_loop)
{
    struct multimap map = {0};
    multimap_add(&map, 1, 0);
    uint32_t seen = 0;
    MULTIMAP_EACH (at, &map, 1) {
        assert_int_equal(multimap_value(&map, at), seen++);
        multimap_add(&map, 2, 0);
        if (seen < MANY)
            multimap_add(&map, 1, seen);
    }
    assert_int_equal(seen, MANY);
    assert_int_equal(multimap_first(&map, 3), NO_ID);
    multimap_free(&map);
}

TEST(arena_gives_zeroed_aligned_memory_of_any_size)
{
    struct arena arena = {0};
    const char *first = arena_printf(&arena, "%s-%d", "odd", 1);
    for (size_t size = 1; size < 4000000; size *= 3) {
        char *bytes = arena_alloc(&arena, size);
        assert_int_equal((uintptr_t)bytes % 8, 0);
        assert_int_equal(bytes[0] | bytes[size - 1], 0);
        memset(bytes, 1, size);
    }
    assert_string_equal(first, "odd-1");
    arena_free(&arena);
}

TEST(names_are_copied_and_numbered_in_order_of_first_sight)
{
    struct names names = {0};
    assert_int_equal(names_find(&names, ""), NO_ID);
    char text[16];
    for (uint32_t i = 0; i < 2 * MANY; i++) {
        g_snprintf(text, sizeof text, "name%u", i % MANY);
        assert_int_equal(names_intern(&names, text), i % MANY);
    }
    assert_string_equal(names_text(&names, 12), "name12");
    assert_int_equal(names_find(&names, "name12"), 12);
    assert_int_equal(names_find(&names, "name"), NO_ID);
    assert_int_equal(names_intern(&names, ""), MANY);
    names_free(&names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vector_keeps_its_items_as_it_grows),
        cmocka_unit_test(vector_can_push_one_of_its_own_items),
        cmocka_unit_test(ids_act_as_a_set),
        cmocka_unit_test(map_tells_the_halves_of_a_key_apart),
        cmocka_unit_test(map_takes_the_extreme_keys_and_replaces_values),
        cmocka_unit_test(multimap_visits_values_added_during_the_loop),
        cmocka_unit_test(arena_gives_zeroed_aligned_memory_of_any_size),
        cmocka_unit_test(names_are_copied_and_numbered_in_order_of_first_sight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
