package dev.roundtrip.conversation;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One use of a repair. It is all that the log needs in order to make the same change again.
 *
 * @param paths the only blocks that go, named by their place in the messages just before this edit
 */
public record Edit(Repair repair, @Nullable List<String> paths) {
    public static Edit of(Repair repair) {
        return new Edit(repair, null);
    }

    public static Edit removing(List<String> paths) {
        return new Edit(Repair.MEDIA, paths);
    }

    public static Context apply(List<Edit> edits, Context context, String turn) {
        Context edited = context;
        for (Edit edit : edits) {
            edited = edit.apply(edited, turn);
        }
        return edited;
    }

    public Context apply(Context context, String turn) {
        return paths == null ? repair.apply(context, turn) : UserBlocks.without(context, paths);
    }
}
