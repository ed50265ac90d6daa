add_custom_command(OUTPUT gimlet.1
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual.sh $<TARGET_FILE:gimlet> gimlet.1
    DEPENDS gimlet manual.sh VERBATIM)
add_custom_target(manual ALL DEPENDS gimlet.1)

install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gimlet.1 DESTINATION share/man/man1)
install(FILES gimlet.bash DESTINATION share/bash-completion/completions RENAME gimlet)
install(FILES ../README.md DESTINATION share/doc/gimlet)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/gimlet)
