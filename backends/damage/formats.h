/* The trace formats that --damage supports, for Backend.damage_format. */
#pragma once

typedef struct DamageFormat DamageFormat;

extern const DamageFormat paraver_damage_format;
extern const DamageFormat ranklog_damage_format;
extern const DamageFormat cms_damage_format;
extern const DamageFormat chrome_damage_format;
extern const DamageFormat kineto_damage_format;
extern const DamageFormat otf2_damage_format;
